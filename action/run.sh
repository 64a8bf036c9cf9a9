#!/usr/bin/env bash
# Runs the action's command, and leaves the saved plan and the reports in $OUT. action.yml sets the variables.
set -euo pipefail
export TF_IN_AUTOMATION=1 TF_INPUT=0

fail() {
  echo "$1" >&2
  exit 1
}

# install_command takes the command from the provider that terraform init installs in a directory. Terraform has then
# checked its signature, and it is the release that makes the plan.
install_command() {
  local data=${TF_DATA_DIR:-.terraform} found
  (cd "$1" && rm -rf "$data/providers" && terraform init)
  found=$(cd "$1" && find -L "$(cd "$data" && pwd)/providers" -type f -name 'terraform-provider-gitops*' | head -n 1)
  [ -n "$found" ] || fail "The configuration does not use the provider gitops. Check working-directory."
  mkdir -p "$OUT/bin"
  ln -sf "$found" "$OUT/bin/terraform-provider-gitops"
  PATH="$OUT/bin:$PATH"
  echo "$OUT/bin" >>"$GITHUB_PATH"
}

# publish writes the comment and the summary, each within its own limit, and the whole report in HTML.
publish() {
  terraform-provider-gitops "$@" --max-length 65000 --output "$OUT/report.md"
  terraform-provider-gitops "$@" --format html --output "$OUT/report.html"
  terraform-provider-gitops "$@" --max-length 1000000 >>"$GITHUB_STEP_SUMMARY"
}

# plan reports a plan that fails too, if Terraform has saved it.
plan() {
  local code=0
  rm -f "$OUT/tfplan"
  terraform plan -lock=false -json -out="$OUT/tfplan" >"$private/plan.log" || code=$?
  # No line of a message may pass for a command to the runner.
  jq -rR 'fromjson? | .diagnostic // empty | "\(.severity): \(.summary)\n\(.detail)"' "$private/plan.log" | sed 's/^/| /'
  if [ -f "$OUT/tfplan" ]; then
    terraform show -json "$OUT/tfplan" >"$private/plan.json"
    publish report --log "$private/plan.log" "$@" "$private/plan.json"
  fi
  return "$code"
}

mkdir -p "$OUT"
echo "The $COMMAND has failed. See the log of the job." >"$OUT/report.md"
[[ $EXACT_VERSION =~ ^v?[0-9]+\.[0-9]+\.[0-9]+(-[a-z0-9]+)?$ ]] ||
  fail "terraform-version must be exact, as 1.15.5 is: a saved plan opens only in the version that made it."
read -r -d '' -a arguments <<<"$ARGUMENTS" || true

# The plan's JSON has sensitive values in clear.
private=$(mktemp -d)
trap 'rm -rf "$private"' EXIT
if [ -n "$KUBECONFIG_TEXT" ]; then
  export KUBE_CONFIG_PATH="$private/kubeconfig"
  printf '%s\n' "$KUBECONFIG_TEXT" >"$KUBE_CONFIG_PATH"
fi
unset KUBECONFIG_TEXT

case $COMMAND in
plan)
  install_command .
  git rev-parse 'HEAD^{tree}' >"$OUT/tfplan.tree"
  plan ${arguments[@]+"${arguments[@]}"}
  # The report has only this provider's resources.
  terraform show "$OUT/tfplan" | sed 's/^/| /'
  ;;
apply)
  install_command .
  if [ "$GITHUB_EVENT_NAME" != push ]; then
    terraform plan -out="$OUT/tfplan"
  elif [ "$(git rev-parse 'HEAD^{tree}')" != "$(cat "$OUT/tfplan.tree")" ]; then
    fail "What was merged is not what was planned. Run this workflow by hand to plan and apply the branch."
  fi
  terraform apply "$OUT/tfplan"
  ;;
drift)
  install_command .
  plan --title "Drift check" ${arguments[@]+"${arguments[@]}"}
  terraform-provider-gitops report --title "Drift check" --log "$private/plan.log" --format text --exit-code \
    ${arguments[@]+"${arguments[@]}"} "$private/plan.json"
  ;;
diff)
  [ -n "$BASE" ] || fail "The command diff needs the event pull_request."
  mkdir -p "$OUT/provider"
  jq -n --arg version "$PROVIDER_VERSION" \
    '{terraform: {required_providers: {gitops: {source: "terraformprovidergitops/gitops", version: $version}}}}' \
    >"$OUT/provider/main.tf.json"
  install_command "$OUT/provider"
  publish diff --base "$BASE" --target HEAD --merge-base ${arguments[@]+"${arguments[@]}"}
  ;;
*)
  fail "command is \"$COMMAND\", not plan, apply, drift or diff."
  ;;
esac
