package credential

import (
	"regexp"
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

// The least lengths of a hash in hexadecimal digits.
const (
	// A checksum is often cut short, and a label has room for 63 digits of a SHA-256.
	shortHash  = 8
	md5Length  = 32
	longHash   = 56
	commitHash = 40
)

var (
	checksum   = regexp.MustCompile(`^(?:[0-9a-fA-F]{6,}|[\w+/]{22,}=*)$`)
	commitName = regexp.MustCompile(`(?i)commit|(^|[^a-z])(git|vcs)|image|^app\.kubernetes\.io/version$`)

	// kustomizeSuffix is what Kustomize adds to the name of a generated Secret or ConfigMap.
	kustomizeSuffix = regexp.MustCompile(`[a-z0-9]-[2456789bcdfghkmt]{10}`)
	hexSuffix       = regexp.MustCompile(`[a-z0-9]-([0-9a-f]{8,})$`)
)

// FindHashes returns what may be a hash of a secret in a value.
func FindHashes(field Field, value string) []Span {
	if len(value) < len("c0ffee") {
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
	if strings.Contains(value, "-") && field.speaksOf("secret") {
		spans = append(spans, findHexSuffix(value)...)
	}
	return Merge(spans)
}

func (f Field) speaksOf(kind string) bool {
	return strings.Contains(strings.ToLower(f.Name+" "+f.Parent), kind)
}

// isChecksum reports whether all of a value is a hash, in whichever encoding.
func (f Field) isChecksum(value string) bool {
	if decoded, isEncoded := decodeText(value); isEncoded && len(decoded) >= md5Length && isHex(decoded) {
		return true
	}
	name := strings.ToLower(f.Name)
	isNamedSo := strings.Contains(name, "checksum") || strings.HasSuffix(name, "hash")
	return isNamedSo && checksum.MatchString(value)
}

func (f Field) isHashAt(value string, word Span) bool {
	digits, before := word.Of(value), value[:word.Start]
	if len(digits) < shortHash || !isHex(digits) || strings.HasSuffix(before, "@sha256:") {
		return false
	}
	if !f.IsFreeForm {
		return len(digits) >= longHash && !strings.HasSuffix(before, "sha256:")
	}
	isCommit := len(digits) <= commitHash && (strings.HasSuffix(before, "/") || commitName.MatchString(f.Name))
	switch {
	case isCommit:
		return false
	case len(digits) >= md5Length:
		return true
	}
	// Elsewhere than in a pod template, digits alone are more likely a size or a date.
	return digits == value && (f.RollsPods || hasLetter(digits))
}

func isKustomizeSuffix(value string, word Span) bool {
	const length, lead = 10, len("a-")
	// The name of a pod has such a part in its middle.
	endsName := !strings.HasPrefix(value[word.End:], "-")
	hasRoom := word.End-word.Start == length && word.Start >= lead
	return hasRoom && endsName && kustomizeSuffix.MatchString(value[word.Start-lead:word.End])
}

// FindHashInName returns the hash that the name of an object ends in, if it has one that may be of a secret.
// Charts name a Secret or a Job after its contents, since they cannot change those.
func FindHashInName(kind, name string) []Span {
	if kind != "Secret" && kind != "Job" {
		return nil
	}
	if last := (Span{strings.LastIndex(name, "-") + 1, len(name)}); isKustomizeSuffix(name, last) {
		return []Span{last}
	}
	return findHexSuffix(name)
}

func findHexSuffix(name string) []Span {
	match := hexSuffix.FindStringSubmatchIndex(name)
	if match == nil || !hasLetter(name[match[2]:]) {
		return nil
	}
	return []Span{{match[2], match[3]}}
}

// namedObject matches the name of a Secret or a Job in a message of the provider or of Kubernetes. The path of a field
// has the names of list items, such as those of imagePullSecrets.
var namedObject = regexp.MustCompile(
	`(?:\b(?:Secret|Job\.batch) (?:[a-z0-9-]+/)?|(?i:secrets?|jobs?\.batch) "|ecrets\[name="?)([a-z0-9.-]*[a-z0-9])`)

// FindHashesInMessage returns the hashes in the names of the objects that a message is about.
func FindHashesInMessage(message string) (spans []Span) {
	for _, match := range namedObject.FindAllStringSubmatchIndex(message, -1) {
		name := Span{match[2], match[3]}
		for _, hash := range FindHashInName("Secret", name.Of(message)) {
			spans = append(spans, Span{name.Start + hash.Start, name.Start + hash.End})
		}
	}
	return spans
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdefABCDEF") == "" }

func hasLetter(hex string) bool { return strings.ContainsAny(hex, "abcdefABCDEF") }
