package hidden

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// A template may transform a value beyond recognition, as "randAlphaNum 32 | sha256sum" does, and then the value
// cannot be inherited. The call keeps its fresh value, and the vault keeps the standing text for the text that the
// fresh value gives. Every later render has that put back.

// keptTextPrefix, before a rendered text, is the key of its standing text among the generated values.
// So the text is rotated with them, and handed to a replacement with them.
const keptTextPrefix = "text "

// shortestPart is the length from which a kept text is also put back where it is only a part of a field.
const shortestPart = 8

// keepTexts keeps the standing texts that paired would change for want of a value. places are those of the render
// before, which had other fresh values.
func (v *Vault) keepTexts(paired *tree.Tree, places []place, isRecordLost bool) {
	var lacksFormerValue, hasFreshValue bool
	for _, u := range v.used {
		if !u.isUnasked() {
			continue
		}
		hasFreshValue = true
		// With the record, a repeated call is fresh only if the real value of an argument has changed.
		if u.history == moved || isRecordLost && u.history == repeated {
			lacksFormerValue = true
		}
	}
	objects := slices.Concat(paired.Objects, paired.Hooks)
	for _, p := range places {
		if p.origin == nowhere || objects[p.position].Real == nil {
			continue
		}
		now := p.plain(textsOf(objects[p.position].Real.Object)[p.path])
		standing := p.plain(p.standing)
		isShownAsKept := lacksFormerValue && p.isUnchanged
		isAdoptedToken := hasFreshValue && p.isAdoptedToken(now)
		if (isShownAsKept || isAdoptedToken) && p.mayKeep(now, standing) {
			// A string always has a JSON form.
			v.generated[keptTextPrefix+now], _ = json.Marshal(standing)
		}
	}
	for _, obj := range objects {
		if obj.Real != nil {
			v.restoreTexts(obj)
		}
	}
}

// plain returns one of a place's texts without a Secret's encoding.
func (p place) plain(text string) string {
	if p.isSecretData {
		return decoded(text)
	}
	return text
}

var token = regexp.MustCompile(`^[\w-]+$`)

// isAdoptedToken reports whether a Secret that is new to the resource has a word like the one that is rendered now,
// and whether that follows from a fresh value. Anything but a word may hold settings, which have to be applied.
func (p place) isAdoptedToken(now string) bool {
	if p.origin != fromAdopted || !p.isSecretData || now == p.plain(p.rendered) {
		return false
	}
	standing := p.plain(p.standing)
	return len(now) == len(standing) && token.MatchString(now) && token.MatchString(standing)
}

// mayKeep refuses a configured value, and a certificate, which is kept only with its chain and its key.
func (p place) mayKeep(now, standing string) bool {
	if now == "" || now == standing {
		return false
	}
	if holds(p.shown, object.Sensitive) || holds(now, pemStart) {
		return false
	}
	return utf8.ValidString(now) && utf8.ValidString(standing)
}

// restoreTexts puts the kept texts into the hidden fields of an object's real form.
func (v *Vault) restoreTexts(obj *tree.Object) {
	kept := v.keptTexts()
	if len(kept) == 0 {
		return
	}
	var parts []string
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	for _, rendered := range slices.SortedFunc(maps.Keys(kept), longestFirst) {
		if len(rendered) >= shortestPart {
			parts = append(parts, rendered, kept[rendered])
		}
	}
	replacer := strings.NewReplacer(parts...)
	shown := textsOf(obj.Object)
	visitTexts(obj.Real.Object, "", func(path, text string, replace func(string)) {
		p := place{isSecretData: isSecretData(obj.ID, path)}
		rendered := p.plain(text)
		restored := cmp.Or(kept[rendered], replacer.Replace(rendered))
		if text == shown[path] || restored == rendered {
			return
		}
		v.noteSecrets([]string{restored})
		if p.isSecretData {
			restored = base64.StdEncoding.EncodeToString([]byte(restored))
		}
		replace(restored)
	})
}

// keptTexts returns the standing texts by the rendered ones.
func (v *Vault) keptTexts() map[string]string {
	kept := map[string]string{}
	for key, value := range v.generated {
		rendered, isKeptText := strings.CutPrefix(key, keptTextPrefix)
		var standing string
		if isKeptText && json.Unmarshal(value, &standing) == nil {
			kept[rendered] = standing
		}
	}
	return kept
}
