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
    staticcheck:
      # The defaults, less the advice to write item.String() for item.ID.String().
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -QF1008]
    depguard:
      rules:
        framework:
          files:
            - $all
            - "!**/internal/provider/**"
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-framework
              desc: only internal/provider speaks Terraform; the rest is plain Go
        sdk:
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-sdk
              desc: use terraform-plugin-framework and terraform-plugin-testing
  exclusions:
    rules:
      # A name keeps its capital.
      - text: ST1005
        source: '"Argo CD '

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
