package health

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// The words in which operators commonly report. A word belongs here only if it means trouble or work in every
// operator that uses it, since one that a working object keeps would make its apply time out.
var (
	// These condition types speak of the whole object.
	badIfTrue = words(`degraded error erroroccurred failed failure haserrors invalid invalidspec notready
		reconcileerror reconcilefailed replicafailure terminal unhealthy`)
	badIfFalse = words(`accepted admitted available deployed programmed ready reconciled reconcilesuccess
		resolvedrefs succeeded synced valid`)

	// A condition type that ends in one of these speaks of a part, as InstallPlanFailed does.
	partIsBadIfTrue  = words(`degraded error failed failure`)
	partIsBadIfFalse = words(`applied healthy reconciled synced synchronized`)

	// stateFields speak of the whole object. Another field that ends in one of them speaks of a part.
	stateFields = words(`phase state status health`)
	errorFields = words(`error errorMessage failureMessage`)

	failureWords = words(`degraded error errored failed failing failure invalid red rejected unavailable unhealthy`)
	workStates   = words(`creating deploying initializing inprogress installing notready pending progressing
		provisioning reconciling restarting starting updating upgrading`)
)

func words(text string) []string { return strings.Fields(text) }

// byConventions is the rule of a custom resource that has none of its own. It holds an apply only on an explicit and
// current sign of failure or of work. No sign fails the apply at once: an operator retries, and what it misses may
// be on its way.
func byConventions(live *unstructured.Unstructured, _ Facts) Result {
	if isPaused(live) {
		return Result{Suspended, "it is paused"}
	}
	standard := byKstatus(live)
	if standard.Status == Degraded || isBehind(live, statusOf(live)["observedGeneration"]) {
		return standard
	}
	if reason := firstSign(live, pauses...); reason != "" {
		return Result{Suspended, reason}
	}
	known := operators[object.KindOf(live).Group]
	reason := cmp.Or(firstSign(live, known.signs...), troubledCondition(live), troubledState(live), reportedError(live))
	if reason != "" {
		return Result{Progressing, reason}
	}
	isAwaitingReport := slices.Contains(known.reportsOn, live.GetKind()) && !hasVerdict(live)
	if isAwaitingReport && standard.Status == Healthy {
		return Unreported
	}
	return standard
}

func isPaused(live *unstructured.Unstructured) bool {
	return slices.ContainsFunc(words("pause paused suspend suspended"), func(field string) bool {
		return specOf(live)[field] == true
	})
}

// hasVerdict reports whether a status has a current condition or a state, and not only details.
func hasVerdict(live *unstructured.Unstructured) bool {
	return len(conditionsOf(live)) > 0 || len(statesOf(live)) > 0
}

func troubledCondition(live *unstructured.Unstructured) string {
	all := conditionsOf(live)
	if specOf(live)["replicas"] == int64(0) {
		all = slices.DeleteFunc(all, func(c condition) bool { return c.kind == "Available" })
	}
	return all.trouble()
}

// trouble describes the first condition that shows a failure or work, if there is one.
func (all conditions) trouble() string {
	for i, c := range all {
		// Some operators keep a history, in which only the last of a type is current.
		isSuperseded := slices.ContainsFunc(all[i+1:], func(later condition) bool { return later.kind == c.kind })
		if !isSuperseded && all.isTrouble(c) {
			return c.String()
		}
	}
	return ""
}

func (all conditions) isTrouble(c condition) bool {
	// A type may have a prefix, as in example.com/app-ready and ACK.Terminal.
	parts := split(c.kind[strings.LastIndexAny(c.kind, "/.")+1:])
	name := strings.Join(parts, "")
	_, isReady := all.find("True", "Ready")
	switch {
	case c.reason == "ProgressDeadlineExceeded":
		return true
	case c.status == "True" && slices.Contains(badIfTrue, name):
		return name == "degraded" || !all.becameReadyAfter(c)
	case c.status == "False" && slices.Contains(badIfFalse, name):
		return true
	case isReady:
		// The operator has weighed the parts itself.
		return false
	case c.status == "True" && name == "progressing":
		// After the model of a Deployment, Progressing stays true when the work is done.
		_, isAvailable := all.find("True", "Available")
		return !isAvailable && !endsIn(split(c.reason), words("available complete completed"))
	case c.status == "True":
		return endsIn(parts, partIsBadIfTrue)
	case c.status == "False":
		return endsIn(parts, partIsBadIfFalse)
	}
	return name == "ready" || slices.Contains(badIfFalse, name) && isWork(c.reason)
}

// becameReadyAfter reports whether a failure is one that the operator has got over, and has not cleared.
func (all conditions) becameReadyAfter(failure condition) bool {
	return failure.since != "" && slices.ContainsFunc(all, func(c condition) bool {
		return strings.EqualFold(c.kind, "Ready") && c.status == "True" && c.since > failure.since
	})
}

// statesOf returns the fields of a status that hold the present state of the object or of a part, by name.
func statesOf(live *unstructured.Unstructured) map[string]string {
	states := map[string]string{}
	for field, value := range statusOf(live) {
		parts := split(field)
		text, _ := value.(string)
		if text != "" && endsIn(parts, stateFields) && !slices.Contains(words("last previous desired"), parts[0]) {
			states[field] = text
		}
	}
	return states
}

func troubledState(live *unstructured.Unstructured) string {
	if statusOf(live)["healthy"] == false {
		return withMessage(live, "healthy", "false")
	}
	_, isReady := conditionsOf(live).find("True", "Ready")
	states := statesOf(live)
	for _, field := range slices.Sorted(maps.Keys(states)) {
		isOfWhole := slices.Contains(stateFields, field)
		hasFailed := isFailure(states[field]) && (isOfWhole || !isReady)
		isAtWork := isWork(states[field]) && isOfWhole && !isReady
		if hasFailed || isAtWork {
			return withMessage(live, field, states[field])
		}
	}
	return ""
}

// reportedError counts only where nothing else gives a verdict, since an operator may keep its last error.
func reportedError(live *unstructured.Unstructured) string {
	if hasVerdict(live) {
		return ""
	}
	return errorOf(live)
}

func errorOf(live *unstructured.Unstructured) string {
	status := statusOf(live)
	for _, field := range errorFields {
		if text := cmp.Or(object.String(status, field), object.String(object.Map(status, field), "message")); text != "" {
			return text
		}
	}
	return ""
}

// withMessage describes a field of the status, with whatever the status gives as the cause.
func withMessage(live *unstructured.Unstructured, field, value string) string {
	message := cmp.Or(errorOf(live), object.String(statusOf(live), "message"), object.String(statusOf(live), "reason"))
	return strings.TrimSuffix("its "+field+" is "+value+": "+message, ": ")
}

// isFailure knows Failed, UpdateFailed, CONFIG_ERROR and "Error: no such key".
func isFailure(state string) bool {
	first, _, _ := strings.Cut(state, " ")
	parts := split(first)
	return endsIn(parts, failureWords) || len(parts) > 0 && slices.Contains(failureWords, parts[0])
}

func isWork(state string) bool { return slices.Contains(workStates, strings.Join(split(state), "")) }

// endsIn reports whether the last part of a name is one of endings, and the name is no denial such as NoError.
func endsIn(parts, endings []string) bool {
	isDenial := slices.Contains(parts, "no") || slices.Contains(parts, "not")
	return len(parts) > 0 && !isDenial && slices.Contains(endings, parts[len(parts)-1])
}

var wordInName = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+\b|[A-Z]+_|[A-Z]`)

// split returns the words of a name in camel, snake or kebab case, in lower case.
func split(name string) []string {
	parts := wordInName.FindAllString(name, -1)
	for i, part := range parts {
		parts[i] = strings.ToLower(strings.TrimSuffix(part, "_"))
	}
	return parts
}
