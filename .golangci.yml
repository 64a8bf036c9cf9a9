version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - unconvert
    - unparam
  settings:
    depguard:
      rules:
        framework:
          files:
            - $all
            - "!**/internal/provider/**"
            - "!${config-path}/main.go"
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-framework
              desc: only internal/provider and main.go speak Terraform; the rest is plain Go
        sdk:
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-sdk
              desc: use terraform-plugin-framework and terraform-plugin-testing

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
