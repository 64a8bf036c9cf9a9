version: 3
# Atlantis applies the saved plan first, on the comment "atlantis apply", and merges when that has worked.
automerge: true
projects:
  - dir: .
    # A saved plan opens only in the version that made it.
    terraform_version: v1.15.5
    autoplan:
      # A change to a manifest changes the plan too.
      when_modified: ["**/*"]
