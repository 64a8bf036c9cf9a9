default:
  image:
    # A saved plan opens only in the version that made it.
    name: hashicorp/terraform:1.15.5
    entrypoint: [""]
  before_script:
    - apk add --no-cache curl jq
  cache:
    paths: [.cache/terraform-provider-gitops]

variables:
  TF_IN_AUTOMATION: "1"
  TF_INPUT: "0"
  TF_VAR_repo_url: $CI_PROJECT_URL.git
  TF_VAR_git_username: gitlab-ci-token
  TF_VAR_git_token: $CI_JOB_TOKEN
  XDG_CACHE_HOME: $CI_PROJECT_DIR/.cache
  PROJECT_API: $CI_API_V4_URL/projects/$CI_PROJECT_ID

plan:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_TARGET_BRANCH_NAME == $CI_DEFAULT_BRANCH
  interruptible: true
  script:
    - export KUBE_CONFIG_PATH="$KUBECONFIG_PLAN" TF_VAR_pull_request_commit="$CI_COMMIT_SHA"
    - echo "The plan has failed. See the log of the job." >report.md
    - terraform init
    # The second plan only prints why the first has failed.
    - terraform plan -lock=false -json -out=tfplan >plan.log || { terraform plan -lock=false; exit 1; }
    - terraform show tfplan
    - git rev-parse 'HEAD^{tree}' >tfplan.tree
    - gitops=$(find -L .terraform/providers -type f -name 'terraform-provider-gitops*')
    - terraform show -json tfplan >plan.json
    - '"$gitops" report --log plan.log --output report.md plan.json'
    - '"$gitops" report --log plan.log --format html --output report.html plan.json'
  after_script:
    - |
      api() { curl --fail --silent --show-error --header "PRIVATE-TOKEN: $API_TOKEN" "$@"; }
      mark='<!-- gitops plan -->'
      notes="$PROJECT_API/merge_requests/$CI_MERGE_REQUEST_IID/notes"
      printf '%s\n%s\n\n[The log, and the whole report in HTML](%s)\n' "$mark" "$(cat report.md)" "$CI_JOB_URL" >comment.md
      me=$(api "$CI_API_V4_URL/user" | jq .id)
      id="" page=1
      while [ -z "$id" ]; do
        api "$notes?sort=asc&per_page=100&page=$page" >notes.json
        [ "$(jq length notes.json)" -gt 0 ] || break
        id=$(jq --arg mark "$mark" --argjson me "$me" \
          'map(select(.author.id == $me and (.body | startswith($mark))))[0].id // empty' notes.json)
        page=$((page + 1))
      done
      if [ -n "$id" ]; then
        api --request PUT --data-urlencode body@comment.md "$notes/$id" >/dev/null
      else
        api --data-urlencode body@comment.md "$notes" >/dev/null
      fi
  artifacts:
    access: developer
    expire_in: 14 days
    paths: [tfplan, tfplan.tree, report.html]

# A pipeline that is started by hand plans and applies main as it is: after a refused plan, or to undo drift.
apply:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && ($CI_PIPELINE_SOURCE == "push" || $CI_PIPELINE_SOURCE == "web")
  environment: production
  resource_group: gitops-apply
  script:
    - export KUBE_CONFIG_PATH="$KUBECONFIG_APPLY"
    - |
      if [ "$CI_PIPELINE_SOURCE" = push ]; then
        api() { curl --fail --silent --show-error --location --header "Authorization: Bearer $API_TOKEN" "$PROJECT_API/$1"; }
        request=$(api "repository/commits/$CI_COMMIT_SHA/merge_requests" | jq -e 'map(select(.state == "merged"))[0].iid')
        pipeline=$(api "merge_requests/$request/pipelines" | jq -e 'map(select(.ref | startswith("refs/merge-requests/")))[0].id')
        job=$(api "pipelines/$pipeline/jobs" | jq -e 'map(select(.name == "plan" and .status == "success"))[0].id')
        api "jobs/$job/artifacts/tfplan" >tfplan
        api "jobs/$job/artifacts/tfplan.tree" >tfplan.tree
      fi
    - terraform init
    - |
      if [ "$CI_PIPELINE_SOURCE" = web ]; then
        terraform plan -out=tfplan
      elif [ "$(git rev-parse 'HEAD^{tree}')" != "$(cat tfplan.tree)" ]; then
        echo "What was merged is not what was planned. Start a pipeline by hand to plan and apply main."
        exit 1
      fi
    - terraform apply tfplan

drift:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - export KUBE_CONFIG_PATH="$KUBECONFIG_PLAN"
    - terraform init
    - terraform plan -lock=false -json -out=tfplan >plan.log || { terraform plan -lock=false; exit 1; }
    - gitops=$(find -L .terraform/providers -type f -name 'terraform-provider-gitops*')
    - terraform show -json tfplan | "$gitops" report --log plan.log --format text --title "Drift check" --exit-code -
