name: GitOps

on:
  pull_request:
    branches: [main]
  push:
    branches: [main]
  schedule:
    - cron: "17 * * * *"
  # Plans and applies main as it is: after a refused plan, or to undo drift.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  TF_IN_AUTOMATION: "1"
  TF_INPUT: "0"
  TF_VAR_repo_url: ${{ github.server_url }}/${{ github.repository }}
  TF_VAR_git_token: ${{ github.token }}
  KUBE_CONFIG_PATH: ${{ github.workspace }}/.kubeconfig

jobs:
  plan:
    # A fork's pull request gets no secrets.
    if: github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    concurrency:
      group: gitops-plan-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      - name: Plan
        env:
          KUBECONFIG_TEXT: ${{ secrets.KUBECONFIG_PLAN }}
          TF_VAR_pull_request_commit: ${{ github.event.pull_request.head.sha }}
        run: |
          install -m 600 /dev/stdin "$KUBE_CONFIG_PATH" <<<"$KUBECONFIG_TEXT"
          terraform init
          terraform plan -lock=false -out=tfplan
          git rev-parse 'HEAD^{tree}' >tfplan.tree
      - name: Report
        # A plan that fails is often saved too, and its report says so.
        if: ${{ !cancelled() }}
        run: |
          echo "The plan has failed. See the log of the job." >report.md
          gitops=$(find -L .terraform/providers -type f -name 'terraform-provider-gitops*')
          terraform show -json tfplan >"$RUNNER_TEMP/plan.json"
          "$gitops" report --max-length 65000 --output report.md "$RUNNER_TEMP/plan.json"
          "$gitops" report --format html --output report.html "$RUNNER_TEMP/plan.json"
      - uses: actions/upload-artifact@v4
        with:
          name: plan
          retention-days: 14
          path: |
            tfplan
            tfplan.tree
            report.html
      - name: Comment
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          mark='<!-- gitops plan -->'
          printf '%s\n%s\n\n[The log, and the whole report in HTML](%s)\n' "$mark" "$(cat report.md)" \
            "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" >comment.md
          id=$(gh api --paginate "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" \
            --jq ".[] | select(.user.login == \"github-actions[bot]\" and (.body | startswith(\"$mark\"))) | .id" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/$id" --field body=@comment.md
          else
            gh api --silent "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" --field body=@comment.md
          fi

  apply:
    if: github.event_name == 'push' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    environment: production
    permissions:
      actions: read
      contents: read
      pull-requests: read
    concurrency: gitops-apply
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      - name: Fetch the plan of the merged pull request
        if: github.event_name == 'push'
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          head=$(gh api "repos/$GH_REPO/commits/$GITHUB_SHA/pulls" --jq 'map(select(.merged_at))[0].head.sha // error("no pull request has this commit")')
          run=$(gh run list --workflow gitops.yml --event pull_request --commit "$head" --status success \
            --json databaseId --jq '.[0].databaseId // error("the pull request has no plan")')
          gh run download "$run" --name plan
      - name: Apply
        env:
          KUBECONFIG_TEXT: ${{ secrets.KUBECONFIG_APPLY }}
        run: |
          install -m 600 /dev/stdin "$KUBE_CONFIG_PATH" <<<"$KUBECONFIG_TEXT"
          terraform init
          if [ "$GITHUB_EVENT_NAME" = workflow_dispatch ]; then
            terraform plan -out=tfplan
          elif [ "$(git rev-parse 'HEAD^{tree}')" != "$(cat tfplan.tree)" ]; then
            echo "What was merged is not what was planned. Run this workflow by hand to plan and apply main."
            exit 1
          fi
          terraform apply tfplan

  drift:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      - name: Fail if the cluster differs from main
        env:
          KUBECONFIG_TEXT: ${{ secrets.KUBECONFIG_PLAN }}
        run: |
          install -m 600 /dev/stdin "$KUBE_CONFIG_PATH" <<<"$KUBECONFIG_TEXT"
          terraform init
          terraform plan -lock=false -out=tfplan
          gitops=$(find -L .terraform/providers -type f -name 'terraform-provider-gitops*')
          terraform show -json tfplan | "$gitops" report --title "Drift check" --exit-code - >>"$GITHUB_STEP_SUMMARY"
