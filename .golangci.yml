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
        sops:
          files:
            - $all
            - "!**/internal/decrypt/**"
          deny:
            - pkg: github.com/getsops/sops
              desc: it links the SDKs of four clouds, so only internal/decrypt has it, and only main imports that
        # The layers. Each rule lists the packages of the project that its layer may import.
        support:
          list-mode: lax
          files: ["**/internal/support/**", "!$test"]
          allow:
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/support
          deny: &project
            - pkg: github.com/terraformprovidergitops/terraform-provider-gitops/internal/
              desc: a layer imports only those below it; see the architecture guide
        core:
          list-mode: lax
          files: ["**/internal/core/**", "!$test"]
          allow:
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/support
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/core
          deny: *project
        kube:
          list-mode: lax
          files: ["**/internal/kube/**", "!$test"]
          allow:
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/support
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/core
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube
          deny: *project
        source:
          list-mode: lax
          files: ["**/internal/source/**", "!$test"]
          allow:
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/support
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/core
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/source
          deny: *project
        render:
          list-mode: lax
          files: ["**/internal/render/**", "!$test"]
          allow:
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/support
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/core
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/source
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/render
          deny: *project
        tree:
          list-mode: lax
          files: ["**/internal/tree/**", "!$test"]
          allow:
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/support
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/core
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/source
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/render
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree
          deny: *project
        handover:
          list-mode: lax
          files: ["**/internal/handover/**", "!$test"]
          allow:
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/support
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/core
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/source
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/render
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover
          deny: *project
        plan:
          list-mode: lax
          files: ["**/internal/plan/**", "!$test"]
          allow:
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/support
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/core
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/source
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/render
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan
          deny: *project
        engine:
          list-mode: lax
          files: ["**/internal/engine/**", "!$test"]
          allow:
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/support
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/core
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine
          deny: *project
        lifecycle:
          list-mode: lax
          files: ["**/internal/lifecycle/**", "!$test"]
          allow:
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/support
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/core
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/admit
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle
          deny: *project
        report:
          list-mode: lax
          files: ["**/internal/report/**", "!$test"]
          allow:
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/support
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/core
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/report
          deny: *project
        cli:
          list-mode: lax
          files: ["**/internal/cli/**", "!$test"]
          allow:
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/support
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/core
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/source
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/render
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/report
            - github.com/terraformprovidergitops/terraform-provider-gitops/internal/cli
          deny: *project
        pure:
          files: ["**/internal/core/**", "!$test"]
          deny:
            - pkg: k8s.io/client-go
              desc: core decides, and does no I/O
            - pkg: helm.sh/helm
              desc: core decides, and does no I/O
            - pkg: os
              desc: core decides, and does no I/O
            - pkg: net/http
              desc: core decides, and does no I/O
            - pkg: net$
              desc: core decides, and does no I/O
            - pkg: syscall
              desc: core decides, and does no I/O
  exclusions:
    rules:
      # A name keeps its capital.
      - text: ST1005
        source: '"Argo CD '

formatters:
  enable:
    - gci
    - gofmt
  settings:
    gci:
      sections: [standard, default, localmodule]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
