package intercept

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/meter"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// tplHolder stands for the file of a text that was passed to tpl.
const tplHolder = "tpl"

// manifest is one execution of a template that the engine renders in its own right.
type manifest struct {
	// name starts from the top chart's directory.
	name  string
	scope any
	calls map[callIdentity]int
}

func newManifest(template string, scope any) *manifest {
	_, name, _ := strings.Cut(template, "/")
	return &manifest{name: name, scope: scope, calls: map[callIdentity]int{}}
}

// frame is a template that is being executed.
type frame struct {
	manifest *manifest
	// labels are those of the calls that led here from the manifest.
	labels []string
	// items name the current items of the ranges that enclose this point, outermost first.
	items    []string
	tplDepth int
	// argument is the name or the text that the engine's include or tpl is to get.
	argument string
}

func (s *Session) current() *frame { return &s.frames[len(s.frames)-1] }

// SplicedBegin starts each file, whether the engine renders it or a template includes it.
func (c *site) SplicedBegin(scope any) string {
	if s := c.session; len(s.frames) == 1 {
		template := object.Table(object.Table(scope)["Template"])
		name, _ := template["Name"].(string)
		s.frames = []frame{{manifest: newManifest(name, scope)}}
	}
	return ""
}

// SplicedEnter precedes the execution of another template.
func (c *site) SplicedEnter() (string, error) {
	s := c.session
	// Go cannot recover from a full stack. Helm limits only include, and for each name apart.
	if len(s.frames) > limit.TemplateDepth {
		err := fmt.Errorf("a template includes itself without end (the limit is %d levels)", limit.TemplateDepth)
		return "", s.fail(hint.With(err, "Give the recursion a condition that ends it."))
	}
	inner := *s.current()
	if c.label != "" {
		inner.labels = append(inner.labels, c.label)
	}
	s.frames = append(s.frames, inner)
	return "", nil
}

// SplicedArgument hands the engine's function what Include or Tpl has prepared.
func (c *site) SplicedArgument() string { return c.session.current().argument }

// SplicedLeave follows the execution of another template, and passes its output on.
func (c *site) SplicedLeave(output string) string {
	c.session.frames = c.session.frames[:len(c.session.frames)-1]
	return output
}

func (c *site) Include(name string, scope any) (any, error) {
	if _, err := c.SplicedEnter(); err != nil {
		return nil, err
	}
	inner := c.session.current()
	inner.argument = name
	// Charts include a manifest for a checksum of it. That must be over the
	// values that the manifest itself gets, or it would miss their changes.
	if c.session.release.IsManifest(name) && sameMap(scope, inner.manifest.scope) {
		inner.manifest = newManifest(name, scope)
		inner.labels = nil
		inner.items = nil
	}
	return scope, nil
}

func sameMap(a, b any) bool {
	x, y := reflect.ValueOf(a), reflect.ValueOf(b)
	return x.Kind() == reflect.Map && y.Kind() == reflect.Map && x.Pointer() == y.Pointer()
}

func (c *site) Tpl(text string, scope any) (any, error) {
	if _, err := c.SplicedEnter(); err != nil {
		return nil, err
	}
	s := c.session
	inner := s.current()
	inner.tplDepth++
	if inner.tplDepth > limit.TplDepth {
		err := fmt.Errorf("a value or a file passes itself to tpl without end (the limit is %d levels)", limit.TplDepth)
		return nil, s.fail(hint.With(err,
			"Change it so that it does not refer to itself, directly or through others."))
	}
	if _, done := s.splicedTexts[text]; !done {
		spliced, err := s.splice(tplHolder, text)
		if err == nil {
			err = meter.Charge(c.Meter, float64(len(text)+len(spliced)))
		}
		if err != nil {
			return nil, s.fail(err)
		}
		s.splicedTexts[text] = spliced
	}
	inner.argument = s.splicedTexts[text]
	return scope, nil
}
