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

env:
  # A saved plan opens only in the version that made it.
  TERRAFORM_VERSION: 1.15.5
  TF_VAR_repo_url: ${{ github.server_url }}/${{ github.repository }}
  TF_VAR_git_token: ${{ github.token }}

jobs:
  plan:
    # A fork's pull request gets no secrets.
    if: github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions: { contents: read, pull-requests: write }
    concurrency:
      group: gitops-plan-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false
      - uses: terraformprovidergitops/terraform-provider-gitops/action@v0.1.0
        env:
          TF_VAR_pull_request_commit: ${{ github.event.pull_request.head.sha }}
        with:
          command: plan
          terraform-version: ${{ env.TERRAFORM_VERSION }}
          kubeconfig: ${{ secrets.KUBECONFIG_PLAN }}

  apply:
    if: github.event_name == 'push' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    environment: production
    permissions: { actions: read, contents: read, pull-requests: read }
    concurrency: gitops-apply
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: terraformprovidergitops/terraform-provider-gitops/action@v0.1.0
        with:
          command: apply
          terraform-version: ${{ env.TERRAFORM_VERSION }}
          kubeconfig: ${{ secrets.KUBECONFIG_APPLY }}

  drift:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: terraformprovidergitops/terraform-provider-gitops/action@v0.1.0
        with:
          command: drift
          terraform-version: ${{ env.TERRAFORM_VERSION }}
          kubeconfig: ${{ secrets.KUBECONFIG_PLAN }}
