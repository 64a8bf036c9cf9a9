package credential

import (
	"slices"
	"strings"
)

// A guess at a secret can be tested against any unkeyed hash of it. Nothing in a manifest says what a hash was made
// from, so every hash counts, except those that plainly name an image, a commit or a ConfigMap.

// Field says where in an object a value is.
type Field struct {
	// Name is its key, or the name of its variable or its flag. Parent is the key above.
	Name, Parent string
	// IsFreeForm marks an annotation, a label, a variable or a ConfigMap's entry: where charts put checksums.
	IsFreeForm bool
	// RollsPods marks an annotation or a label of a pod template.
	RollsPods bool
}

// Lengths of hashes, in hexadecimal digits.
const (
	// A checksum is often cut short. Fewer digits than shortHash count only where they are a whole value.
	shortestHash = 6
	shortHash    = 8
	md5Length    = 32
	commitHash   = 40
	// chartRevision is what Flux puts of a commit or a digest into a chart's version.
	chartRevision = 12
)

var (
	checksum   = lazy(`^(?:[0-9a-fA-F]{6,}|[\w+/]{22,}=*)$`)
	commitName = lazy(`(?i)commit|(^|[^a-z])(git|vcs)|image|^app\.kubernetes\.io/version$`)

	// secretName overrules commitName, as in git-credentials and image-pull-secret.
	secretName = lazy(`(?i)secret|passw|token|credential`)

	// commitField matches more names, which are trusted only where a chart's author has not chosen them.
	commitField    = lazy(`(?i)revision|version|url|(^|[^a-z])(tag|ref|sha|name|namespace)\b|id `)
	checksumLead   = lazy(`(?i)(checksum|hash)\W+$`)
	identifierLead = lazy(`(?i)(\b|_)(u?id|tag)\W+$`)
	versionLead    = lazy(`\d\.\d+\.\d+(-[0-9A-Za-z.-]+)?[+_]$`)
	uuid           = lazy(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-`)

	// kustomizeSuffix is what Kustomize adds to the name of a generated Secret or ConfigMap.
	kustomizeSuffix = lazy(`[a-z0-9]-[2456789bcdfghkmt]{10}`)
	hexSuffix       = lazy(`[a-z0-9]-([0-9a-f]{8,})$`)
)

// FindHashes returns what may be a hash of a secret in a value.
func FindHashes(field Field, value string) []Span {
	if len(value) < shortestHash {
		return nil
	}
	if field.isChecksum(value) {
		return whole(value)
	}
	var spans []Span
	for word := range runs(value, isAlphanumeric) {
		if field.isHashAt(value, word) {
			spans = append(spans, word)
		}
		if isKustomizeSuffix(value, word) && !field.speaksOf("configmap") {
			spans = append(spans, word)
		}
	}
	if strings.Contains(value, "-") && (field.speaksOf("secret") || field.speaksOf("configmap")) {
		spans = append(spans, findHexSuffix(value)...)
	}
	return Merge(spans)
}

func (f Field) speaksOf(kind string) bool {
	return strings.Contains(strings.ToLower(f.Name+" "+f.Parent), kind)
}

// isChecksum reports whether all of a value is a hash, in whichever encoding.
func (f Field) isChecksum(value string) bool {
	if decoded, isEncoded := decodeText(value); isEncoded && isHex(decoded) && hasLetter(decoded) {
		return true
	}
	name := strings.ToLower(f.Name)
	isNamedSo := strings.Contains(name, "checksum") || strings.HasSuffix(name, "hash")
	if isNamedSo && checksum().MatchString(value) {
		return true
	}
	if !f.IsFreeForm || !isHex(value) || !hasLetter(value) {
		return false
	}
	return secretName().MatchString(name) || f.RollsPods && !commitName().MatchString(name)
}

func (f Field) isHashAt(value string, word Span) bool {
	digits, before := word.Of(value), value[:word.Start]
	if len(digits) < shortHash || !isHex(digits) || strings.HasSuffix(before, "@sha256:") {
		return false
	}
	if len(digits) > commitHash {
		return f.IsFreeForm || !strings.HasSuffix(before, "sha256:")
	}
	// The words before a hash on its line name it too.
	const reach = 80
	lead := before[max(0, len(before)-reach):]
	lead = lead[strings.LastIndex(lead, "\n")+1:]
	names := f.Name + " " + lead
	isInPath := strings.HasSuffix(lead, "/")
	isFieldOfCommit := !f.IsFreeForm && commitField().MatchString(names)
	isChartRevision := len(digits) <= chartRevision && f.speaksOf("chart") && versionLead().MatchString(lead)
	switch {
	case checksumLead().MatchString(lead):
		return true
	case isInPath, isFieldOfCommit, isChartRevision, commitName().MatchString(names), identifierLead().MatchString(lead):
		return false
	case len(digits) >= md5Length:
		return true
	case f.RollsPods:
		return digits == value || hasLetter(digits) && !uuid().MatchString(value)
	}
	// Digits alone are more likely a size or a date.
	return f.IsFreeForm && digits == value && hasLetter(digits)
}

func isKustomizeSuffix(value string, word Span) bool {
	const length, lead = 10, len("a-")
	// The name of a pod has such a part in its middle.
	endsName := !strings.HasPrefix(value[word.End:], "-")
	hasRoom := word.End-word.Start == length && word.Start >= lead
	return hasRoom && endsName && kustomizeSuffix().MatchString(value[word.Start-lead:word.End])
}

// FindHashInName returns the hash that the name of an object ends in, if it has one that may be of a secret.
// Charts put a checksum in the names of objects that they cannot change in place.
func FindHashInName(kind, name string) []Span {
	last := Span{strings.LastIndex(name, "-") + 1, len(name)}
	kind = strings.ToLower(kind)
	switch {
	case kind == "secret" && isKustomizeSuffix(name, last):
		return []Span{last}
	case slices.Contains([]string{"secret", "configmap", "job", "pod"}, kind):
		return findHexSuffix(name)
	}
	return nil
}

// findHexSuffix passes over Kustomize's suffix, which now and then has only hexadecimal digits.
func findHexSuffix(name string) []Span {
	match := hexSuffix().FindStringSubmatchIndex(name)
	if match == nil {
		return nil
	}
	suffix := Span{match[2], match[3]}
	if !hasLetter(suffix.Of(name)) || isKustomizeSuffix(name, suffix) {
		return nil
	}
	return []Span{suffix}
}

// namedObject matches a kind and a name, as in Secret shop/db, secrets "db" and .imagePullSecrets[name=db].
var namedObject = lazy(
	`(?i:(secret|configmap|job|pod)s?)(?:\.batch)?(?: "| [a-z0-9-]+/|\[name=)([a-z0-9.-]*[a-z0-9])`)

// FindHashesInMessage returns the hashes in the names of the objects that a message is about.
func FindHashesInMessage(message string) (spans []Span) {
	for _, match := range namedObject().FindAllStringSubmatchIndex(message, -1) {
		kind, name := Span{match[2], match[3]}, Span{match[4], match[5]}
		for _, hash := range FindHashInName(kind.Of(message), name.Of(message)) {
			spans = append(spans, Span{name.Start + hash.Start, name.Start + hash.End})
		}
	}
	return spans
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdefABCDEF") == "" }

func hasLetter(hex string) bool { return strings.ContainsAny(hex, "abcdefABCDEF") }
