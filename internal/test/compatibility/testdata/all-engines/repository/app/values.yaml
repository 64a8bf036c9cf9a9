tag: "1"
