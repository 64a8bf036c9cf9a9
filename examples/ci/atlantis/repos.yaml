# The server's --repo-config. Start it with --hide-prev-plan-comments, so that one plan is
# on show, and with TF_VAR_repo_url, TF_VAR_git_token, KUBECONFIG_PLAN and KUBECONFIG_APPLY
# in its environment. The last two are paths.
repos:
  - id: git.example.com/acme/deploy
    workflow: gitops
    apply_requirements: [approved, mergeable, undiverged]

workflows:
  gitops:
    plan:
      steps:
        - env:
            name: KUBE_CONFIG_PATH
            command: echo "$KUBECONFIG_PLAN"
        - env:
            name: TF_VAR_pull_request_commit
            command: echo "$HEAD_COMMIT"
        - init
        - run:
            command: terraform plan -input=false -no-color -out="$PLANFILE"
            output: hide
        # Atlantis puts a step's output in a code fence, so this is text and not Markdown.
        - run: |
            set -e
            gitops=$(find -L .terraform/providers -type f -name 'terraform-provider-gitops*')
            terraform show -json "$PLANFILE" >"$SHOWFILE"
            "$gitops" report --format text --max-length 60000 "$SHOWFILE"
    apply:
      steps:
        - env:
            name: KUBE_CONFIG_PATH
            command: echo "$KUBECONFIG_APPLY"
        - apply
