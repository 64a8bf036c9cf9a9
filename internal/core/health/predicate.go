package health

import (
	"fmt"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Predicate is a CEL expression about any one object, as a health check has them. The zero value always holds.
type Predicate struct {
	source  string
	program cel.Program
}

// CompilePredicate returns the zero Predicate for an empty text.
func CompilePredicate(text string) (Predicate, error) {
	if text == "" {
		return Predicate{}, nil
	}
	program, err := compileExpression(text)
	return Predicate{source: oneLine(text), program: program}, err
}

// WhyUnmet says why the predicate does not hold for an object, or returns "". A status that is about an earlier
// generation proves nothing.
func (p Predicate) WhyUnmet(live *unstructured.Unstructured) string {
	if p.program == nil {
		return ""
	}
	if isBehind(live, statusOf(live)["observedGeneration"]) {
		return unobserved(live).Reason
	}
	holds, err := evaluate(p.program, live)
	switch {
	case err != nil:
		return fmt.Sprintf("%s has no answer: %v", p.source, err)
	case !holds:
		return p.source + " is false"
	}
	return ""
}
