// Package intercept replaces the template functions whose results would differ
// from one render to the next, and puts templates under a meter.
//
// Helm's engine takes no functions of ours, but its lookup returns whatever a
// client hands it. So each call of such a function is rewritten to the method of
// the same name on a site, which lookup fetches:
//
//	randAlpha 8  →  (lookup "" "" "" "17").site.RandAlpha 8
//
// A method takes its arguments by the same rules as a function. The chart's own
// calls of lookup are rewritten too, so it cannot get hold of a site itself.
package intercept

import (
	"context"
	"encoding/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/meter"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/trace"
)

// Generator supplies the values that a chart makes up.
type Generator interface {
	// Placeholder is the text that stands for the value in a shown render. It
	// starts with "(generated)", and may have a short tag after that.
	Placeholder(call Call) string
	// Keep returns, in a real render, the value kept for the call. It calls create
	// only if there is none yet.
	Keep(call Call, create func() (json.RawMessage, error)) (json.RawMessage, error)
}

// LookupQuery is the arguments of a template's lookup. An empty Name lists.
type LookupQuery struct{ APIVersion, Kind, Namespace, Name string }

// Host is what the templates of one application reach outside their charts.
type Host struct {
	// Lookup returns nil for what it does not find. If it is nil, nothing is found.
	Lookup func(ctx context.Context, query LookupQuery) (map[string]any, error)
	// Generator may be nil, for plain placeholders.
	Generator Generator
	// Real tells that the render holds real secrets, not placeholders.
	Real bool
	// Trace is nil unless the templates are to be traced.
	Trace *trace.Log

	// earlierCalls counts the calls of the charts rendered so far, so that two
	// alike under one release name do not share a password.
	earlierCalls map[callIdentity]int
}

// Release is what a session needs to know of the chart that it serves.
type Release struct {
	Name string
	// HasSensitiveValues tells that a shown render's values hold placeholders.
	HasSensitiveValues bool
	// Removable is for the tracer: see trace.New.
	Removable []string
	// IsManifest reports whether the engine renders a template of this name in its own right.
	IsManifest func(template string) bool
}

// Usage is what the templates have asked for.
type Usage struct{ Generated, Lookup bool }

// Session serves one run of the engine, as its client provider.
type Session struct {
	ctx     context.Context
	host    *Host
	release Release

	sites []*site
	meter *meter.Meter
	// meterSite is the code for the one site that all of the meter's calls share.
	meterSite string
	// tracer is nil unless the host asks for a trace.
	tracer *trace.Tracer
	// splicedTexts caches what was passed to tpl.
	splicedTexts map[string]string
	// frames are the templates being executed, outermost first.
	frames []frame
	// calls holds, for each kind of call, the most that one template has made.
	calls map[callIdentity]int
	clock shownClock

	usage Usage
	// sawSecrets tells that a shown render has placeholders other than generated ones.
	sawSecrets bool
	failure    error
}

// NewSession starts a session. Those of one host must run one after another.
func NewSession(ctx context.Context, host *Host, release Release) *Session {
	s := &Session{
		ctx: ctx, host: host, release: release, sawSecrets: release.HasSensitiveValues,
		splicedTexts: map[string]string{}, calls: map[callIdentity]int{},
		frames: []frame{{manifest: newManifest("", nil)}},
	}
	s.meter = meter.New(ctx, s.fail)
	s.meterSite = s.addSite("", "")
	if host.Trace != nil {
		s.tracer = trace.New(host.Trace, release.Removable, func() string { return s.frames[0].manifest.name })
	}
	return s
}

// Finish ends the session.
func (s *Session) Finish() Usage {
	if s.tracer != nil {
		s.tracer.Finish(s.usage.Generated)
	}
	if s.host.earlierCalls == nil {
		s.host.earlierCalls = map[callIdentity]int{}
	}
	for identity, count := range s.calls {
		s.host.earlierCalls[identity] += count
	}
	return s.usage
}

// Failure is the error of the host or of a limit that stopped the engine, which
// keeps only its text. It is fit to show, in a real render too.
func (s *Session) Failure() error { return s.failure }

func (s *Session) fail(err error) error {
	s.failure = err
	return err
}

// holdsPlaceholders reports whether a text that a function refuses may be only
// a placeholder, for a value that the real render will have.
func (s *Session) holdsPlaceholders() bool {
	return !s.host.Real && (s.sawSecrets || s.usage.Generated)
}
