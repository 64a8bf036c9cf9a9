package credential

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Known finds known secrets in texts: as they are, escaped, re-indented, and in base64.
type Known struct {
	// forms are by their first bytes, and the longest is first.
	forms map[string][]form
	// shortest is the length of those keys, and the least of a secret.
	shortest int
}

// form is one way to write a secret. Any white space may stand between its lines.
type form struct {
	secret string
	lines  []string
	length int
}

// NewKnown leaves out the secrets of fewer than shortest bytes, which would be found in ordinary words.
func NewKnown(secrets []string, shortest int) Known {
	k := Known{forms: map[string][]form{}, shortest: shortest}
	for _, secret := range slices.Compact(slices.Sorted(slices.Values(secrets))) {
		trimmed := strings.TrimSpace(secret)
		if len(trimmed) < shortest {
			continue
		}
		for _, spelling := range spellings(trimmed) {
			k.add(secret, spelling)
		}
		k.add(secret, base64.URLEncoding.EncodeToString([]byte(secret)))
		k.add(secret, base64.RawURLEncoding.EncodeToString([]byte(secret)))
		if lines := strings.Split(trimmed, "\n"); len(lines) > 1 {
			for i := range lines {
				lines[i] = strings.TrimSpace(lines[i])
			}
			k.add(secret, lines...)
		}
	}
	for _, forms := range k.forms {
		slices.SortStableFunc(forms, func(a, b form) int { return cmp.Compare(b.length, a.length) })
	}
	return k
}

func spellings(secret string) []string {
	// A document may be a string in another one, and that in a field of an object.
	const deepestQuoting = 3
	all := []string{secret}
	for range deepestQuoting {
		for _, spelling := range all {
			all = append(all, withinQuotes(spelling)...)
		}
		all = slices.Compact(slices.Sorted(slices.Values(all)))
	}
	all = append(all, url.QueryEscape(secret), url.PathEscape(secret), hex.EncodeToString([]byte(secret)))
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// withinQuotes returns a text as it stands between the quotes of JSON and of YAML.
func withinQuotes(text string) []string {
	// A string always has a JSON form.
	inJSON, _ := json.Marshal(text)
	inGo := strconv.Quote(text)
	// Some writers of JSON escape slashes, and some all that is not ASCII.
	quoted := []string{string(inJSON), inGo, strconv.QuoteToASCII(text), strings.ReplaceAll(inGo, "/", `\/`)}
	spellings := []string{strings.ReplaceAll(text, "'", "''")}
	for _, one := range quoted {
		spellings = append(spellings, one[1:len(one)-1])
	}
	return spellings
}

func (k Known) add(secret string, lines ...string) {
	if len(lines[0]) >= k.shortest {
		key := lines[0][:k.shortest]
		k.forms[key] = append(k.forms[key], form{secret: secret, lines: lines, length: len(strings.Join(lines, ""))})
	}
}

// IsEmpty reports whether there is nothing to find.
func (k Known) IsEmpty() bool { return len(k.forms) == 0 }

// In reports whether text holds a secret.
func (k Known) In(text string) bool {
	return k.Replace(text, func(string) string { return "" }) != text
}

// Replace returns text with what mask gives for each secret in it. Base64 that holds a secret is replaced whole.
func (k Known) Replace(text string, mask func(secret string) string) string {
	if k.IsEmpty() {
		return text
	}
	var replaced strings.Builder
	done := 0
	for at := 0; at+k.shortest <= len(text); at++ {
		secret, length := k.startOf(text[at:])
		if length == 0 && (at == 0 || !isBase64(text[at-1])) {
			secret, length = k.encodedStartOf(text[at:])
		}
		if length > 0 {
			replaced.WriteString(text[done:at] + mask(secret))
			done = at + length
			at = done - 1
		}
	}
	if done == 0 {
		return text
	}
	return replaced.String() + text[done:]
}

// startOf returns the secret that text starts with, and its length there, or 0.
func (k Known) startOf(text string) (secret string, length int) {
	for _, f := range k.forms[text[:k.shortest]] {
		rest, matches := text, true
		for i := 0; matches && i < len(f.lines); i++ {
			rest, matches = strings.CutPrefix(strings.TrimLeft(rest, " \t\r\n"), f.lines[i])
		}
		if matches {
			return f.secret, len(text) - len(rest)
		}
	}
	return "", 0
}

// encodedStartOf returns a secret in the base64 that text starts with, and the length of that base64, or 0.
func (k Known) encodedStartOf(text string) (secret string, length int) {
	for length < len(text) && isBase64(text[length]) {
		length++
	}
	if base64.RawStdEncoding.DecodedLen(length) < k.shortest {
		return "", 0
	}
	// What is decoded before an error counts too.
	decoded, _ := base64.RawStdEncoding.DecodeString(text[:length])
	k.Replace(string(decoded), func(found string) string {
		secret = found
		return ""
	})
	if secret == "" {
		return "", 0
	}
	return secret, len(text) - len(strings.TrimLeft(text[length:], "="))
}

func isBase64(c byte) bool { return isAlphanumeric(c) || c == '+' || c == '/' }
