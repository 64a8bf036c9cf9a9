name: GitOps report
description: Plans, applies or compares a GitOps repository, and reports in one comment and in the job's summary.

inputs:
  command:
    description: >-
      plan a pull request; apply the plan of the one that was merged, or on any event but a push a new plan;
      fail on drift; or diff a pull request with no cluster and no state.
    required: true
  terraform-version:
    description: An exact version, such as 1.15.5. A saved plan opens only in the version that made it.
    required: true
  kubeconfig:
    description: The text of a kubeconfig, which the provider gets as KUBE_CONFIG_PATH.
    default: ""
  working-directory:
    description: The directory of the configuration, or the one in which diff runs.
    default: .
  provider-version:
    description: The release that diff runs. The other commands take the one that the configuration installs.
    default: ">= 0.1.0"
  arguments:
    description: More arguments for report or diff, separated by white space.
    default: ""
  name:
    description: Tells apart the comments and the saved plans of several configurations.
    default: plan
  token:
    description: Writes the comment, and fetches the saved plan.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - uses: hashicorp/setup-terraform@v3
      with:
        terraform_version: ${{ inputs.terraform-version }}
        terraform_wrapper: false

    - uses: actions/cache@v4
      with:
        path: |
          ~/.cache/terraform-provider-gitops
          ~/Library/Caches/terraform-provider-gitops
        key: gitops-${{ runner.os }}-${{ inputs.name }}-${{ github.sha }}
        restore-keys: gitops-${{ runner.os }}-${{ inputs.name }}-

    - name: Fetch the plan of the merged pull request
      if: inputs.command == 'apply' && github.event_name == 'push'
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        GH_REPO: ${{ github.repository }}
        NAME: ${{ inputs.name }}
      run: |
        head=$(gh api "repos/$GH_REPO/commits/$GITHUB_SHA/pulls" \
          --jq 'map(select(.merged_at))[0].head.sha // error("no pull request has this commit")')
        run=$(gh run list --workflow "$GITHUB_WORKFLOW" --event pull_request --commit "$head" --status success \
          --json databaseId --jq '.[0].databaseId // error("the pull request has no plan")')
        gh run download "$run" --name "$NAME" --dir "$RUNNER_TEMP/gitops-$NAME"

    - name: Run ${{ inputs.command }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        COMMAND: ${{ inputs.command }}
        EXACT_VERSION: ${{ inputs.terraform-version }}
        KUBECONFIG_TEXT: ${{ inputs.kubeconfig }}
        PROVIDER_VERSION: ${{ inputs.provider-version }}
        ARGUMENTS: ${{ inputs.arguments }}
        BASE: ${{ github.event.pull_request.base.sha }}
        OUT: ${{ runner.temp }}/gitops-${{ inputs.name }}
      run: bash "$GITHUB_ACTION_PATH/run.sh"

    - uses: actions/upload-artifact@v4
      if: ${{ !cancelled() && (inputs.command == 'plan' || inputs.command == 'diff') }}
      with:
        name: ${{ inputs.name }}
        overwrite: true
        retention-days: 14
        path: |
          ${{ runner.temp }}/gitops-${{ inputs.name }}/tfplan
          ${{ runner.temp }}/gitops-${{ inputs.name }}/tfplan.tree
          ${{ runner.temp }}/gitops-${{ inputs.name }}/report.html

    - name: Comment
      # The token of a fork's pull request cannot write, so that has only the summary.
      if: >-
        ${{ !cancelled() && (inputs.command == 'plan' || inputs.command == 'diff') &&
        github.event.pull_request.head.repo.full_name == github.repository }}
      shell: bash
      env:
        TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.pull_request.number }}
        NAME: ${{ inputs.name }}
        OUT: ${{ runner.temp }}/gitops-${{ inputs.name }}
      run: bash "$GITHUB_ACTION_PATH/comment.sh"
