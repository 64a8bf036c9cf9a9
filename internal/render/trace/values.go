package trace

import (
	"reflect"
	"strings"
	"unicode"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/unknown"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// maxVisits ends the search of a value that holds itself, or holds one part very many times.
const maxVisits = 1 << 20

// search goes through values for stand-ins.
type search struct {
	tracer *Tracer
	visits int
	found  bool
	// nullable are the keys whose values may be null.
	nullable []string
}

// search is for values that a function reads to their leaves. It notes if the cluster's capabilities are among them.
func (t *Tracer) search(values ...any) search {
	s := search{tracer: t}
	for _, value := range values {
		s.visit(value, 0)
	}
	return s
}

func (s *search) visit(value any, depth int) {
	s.visits++
	if s.visits > maxVisits || depth > limit.Nesting {
		s.visits = maxVisits
		s.found = true
		return
	}
	switch value.(type) {
	case *chartutil.Capabilities, *common.Capabilities:
		s.tracer.log.note(func(q *Questions) { q.Version, q.APIs, q.AllAPIs = true, true, true })
	}
	switch all := reflect.ValueOf(value); all.Kind() {
	case reflect.String:
		s.found = s.found || unknown.In(all.String())
	case reflect.Map, reflect.Slice:
		if all.Type().Elem().Kind() == reflect.Uint8 {
			// These are the bytes of a file.
			return
		}
		for key, item := range all.Seq2() {
			if isAny(item.Interface()) && key.Kind() == reflect.String {
				s.nullable = append(s.nullable, key.String())
			}
			s.visit(item.Interface(), depth+1)
		}
	}
}

func isAny(value any) bool {
	text, _ := value.(string)
	return text == unknown.Any
}

func isUnknownText(value any) bool {
	text, _ := value.(string)
	return unknown.In(text)
}

func hasLetterOrDigit(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// countRemovable returns how many entries a map has, and how many of them it may lose.
func (t *Tracer) countRemovable(value any) (entries, removable int) {
	fields := object.Table(value)
	for key := range t.removable {
		if isAny(fields[key]) {
			removable++
		}
	}
	return len(fields), removable
}

// checkTruth returns an error unless it is known whether a value is empty.
func (t *Tracer) checkTruth(value any) error {
	if text, _ := value.(string); unknown.In(text) {
		if strings.Contains(text, unknown.Masked) || hasLetterOrDigit(unknown.Replace(text, "")) {
			return nil
		}
		return errCondition
	}
	if entries, removable := t.countRemovable(value); entries > 0 && entries == removable {
		return errCondition
	}
	return nil
}

// hasKnownShape reports whether the length and the keys of a value are known.
func (t *Tracer) hasKnownShape(value any) bool {
	_, removable := t.countRemovable(value)
	return removable == 0 && !isUnknownText(value)
}
