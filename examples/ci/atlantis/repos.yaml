# The server's --repo-config. Start it with:
#   --checkout-strategy merge    without which undiverged checks nothing
#   --hide-prev-plan-comments    so that one plan is on show
# and with TF_VAR_repo_url, TF_VAR_git_token, KUBECONFIG_PLAN and KUBECONFIG_APPLY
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
        # The plan ships the branch's commit, which would undo whatever of the base it lacks.
        - run: |
            if [ "$(git rev-parse HEAD)" = "$HEAD_COMMIT" ]; then
              echo "Start Atlantis with --checkout-strategy merge."
              exit 1
            elif ! git diff --quiet "$HEAD_COMMIT" HEAD; then
              echo "The branch is behind its base. Bring it up to date."
              exit 1
            fi
        # An earlier version of the provider would be found beside this one.
        - run: rm -rf .terraform/providers
        - init
        # Atlantis puts a step's output in a code fence, so this is text and not Markdown.
        - run: |
            set -e
            # The built-in apply runs the project's version. That has its number in its name, unless it is the server's own.
            terraform=$(command -v "terraform$ATLANTIS_TERRAFORM_VERSION" || command -v terraform)
            if ! "$terraform" plan -input=false -json -out="$PLANFILE" >"$PLANFILE.log"; then
              rm -f "$PLANFILE"
              # This only prints why the plan has failed.
              "$terraform" plan -input=false -no-color
              exit 1
            fi
            gitops=$(find -L .terraform/providers -type f -name 'terraform-provider-gitops*')
            "$terraform" show -json "$PLANFILE" >"$SHOWFILE"
            "$gitops" report --log "$PLANFILE.log" --format text --max-length 60000 "$SHOWFILE"
    apply:
      steps:
        - env:
            name: KUBE_CONFIG_PATH
            command: echo "$KUBECONFIG_APPLY"
        - apply
