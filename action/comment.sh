#!/usr/bin/env bash
# Writes $OUT/report.md as a pull request's one comment, or over the one that an earlier run has written.
# action.yml sets the variables.
set -euo pipefail

api() {
  local path=$1
  shift
  curl --fail --silent --show-error --header @<(echo "Authorization: Bearer $TOKEN") "$@" "$GITHUB_API_URL/$path"
}

mark="<!-- gitops $NAME -->"
issues="repos/$GITHUB_REPOSITORY/issues"
# Anyone can start a comment with the mark. A workflow's or an app's token has no user, and writes as a bot.
me=$(api user 2>/dev/null | jq -r .login) || me=""

id=""
page=1
while [ -z "$id" ]; do
  comments=$(api "$issues/$NUMBER/comments?per_page=100&page=$page" --retry 3)
  [ "$(jq length <<<"$comments")" -gt 0 ] || break
  id=$(jq --arg mark "$mark" --arg me "$me" '
    map(select(if $me == "" then .user.type == "Bot" else .user.login == $me end))
    | map(select(.body | startswith($mark)))[0].id // empty' <<<"$comments")
  page=$((page + 1))
done

jq -Rs --arg mark "$mark" --arg run "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" \
  '{body: "\($mark)\n\(.)\n[The log, and the whole report](\($run))\n"}' "$OUT/report.md" >"$OUT/comment.json"
body=(--header "Content-Type: application/json" --data-binary "@$OUT/comment.json" --output /dev/null)
if [ -n "$id" ]; then
  api "$issues/comments/$id" --request PATCH --retry 3 "${body[@]}"
else
  # This is not tried again, which could write the comment twice.
  api "$issues/$NUMBER/comments" "${body[@]}"
fi
