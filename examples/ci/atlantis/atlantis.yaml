version: 3
# Atlantis applies the saved plan first, on the comment "atlantis apply", and merges when that has worked.
automerge: true
projects:
  - dir: .
    autoplan:
      # A change to a manifest changes the plan too.
      when_modified: ["**/*"]
