package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/unknown"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/trace"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Forecast is what a plan can tell of the rendered map while some parameters, or the connection, are unknown.
//
// Terraform plans again once they are known, and stops if an entry has come out otherwise. So a forecast renders each
// case that they can lead to, with stand-ins that render/trace follows, and keeps what all cases agree on.
type Forecast struct {
	// Rendered has every key. Its texts hold for those that are not in Unknown.
	Rendered map[string]string
	Unknown  []string
	Warnings []tree.Warning
}

// ErrDoubt is matched by the error of a forecast whose render has succeeded, or has stopped at an unknown value.
var ErrDoubt = errors.New("the objects cannot be foreseen")

// doubt says why no entry is sure to come out the same at apply.
type doubt struct{ error }

func (doubt) Is(target error) bool { return target == ErrDoubt }

// mostSplitParameters limits the cases of a forecast, which double with each.
const mostSplitParameters = 3

// Forecast is Render and Propose for an input with stand-ins, or one that is Disconnected.
func (r *Run) Forecast(ctx context.Context, priorID string, prior State, in Input, display Display) (Forecast, error) {
	f := forecaster{run: r, priorID: priorID, prior: prior, display: display}
	forecast, err := f.of(ctx, in)
	if err != nil {
		return Forecast{}, err
	}
	return f.withoutSpills(ctx, in, forecast), nil
}

func (f forecaster) of(ctx context.Context, in Input) (Forecast, error) {
	forecast, err := f.ofAll(ctx, []Input{in})
	names := in.Sensitive.UnknownParameters()
	if errors.Is(err, ErrDoubt) && len(names) > 0 && len(names) <= mostSplitParameters {
		return f.ofAll(ctx, splitByEmptiness(in, names))
	}
	return forecast, err
}

// splitByEmptiness returns an input for each way in which some sensitive parameters can be empty or not. That is all
// that a shown render learns of them.
func splitByEmptiness(in Input, names []string) []Input {
	if len(names) == 0 {
		return []Input{in}
	}
	var cases []Input
	for _, value := range []string{unknown.Masked, ""} {
		in.Sensitive.Parameters = maps.Clone(in.Sensitive.Parameters)
		in.Sensitive.Parameters[names[0]] = value
		cases = append(cases, splitByEmptiness(in, names[1:])...)
	}
	return cases
}

// forecaster makes the forecast of one resource.
type forecaster struct {
	run     *Run
	priorID string
	prior   State
	display Display
}

func (f forecaster) ofAll(ctx context.Context, inputs []Input) (Forecast, error) {
	var cases []Forecast
	for _, in := range inputs {
		more, err := f.casesOf(ctx, in)
		if err != nil {
			return Forecast{}, err
		}
		cases = append(cases, more...)
	}
	return commonTo(cases)
}

// casesOf returns what an input may come to. The first case is that in which the unknown values are new.
func (f forecaster) casesOf(ctx context.Context, in Input) ([]Forecast, error) {
	hasStandIns := in.hasStandIns()
	if hasStandIns && f.prior.masksSecretsOnly() {
		return nil, doubt{errors.New("state has not been refreshed since the provider was upgraded")}
	}
	env, t, err := f.render(ctx, in, nil)
	if err != nil {
		return nil, err
	}
	if in.Root.ShowsNested && t.HasFluxNodes() || len(f.prior.Memory.Nested) > 0 {
		return nil, doubt{errors.New("an unknown value may reach what Flux applies below its objects")}
	}
	trees := []*tree.Tree{t}
	// .Release.IsUpgrade turns on with the first change, and an unknown value may or may not be one.
	if decided, differs := env.upgrades.decide(t); differs {
		_, upgraded, err := f.render(ctx, in, decided)
		if err != nil {
			return nil, err
		}
		trees = []*tree.Tree{upgraded}
		if hasStandIns {
			trees = append(trees, t)
		}
	}
	var cases []Forecast
	for _, t := range trees {
		rendering := &Rendering{Tree: t, Previews: env.fetcher.Previews(), usage: env.renderer.Usage()}
		proposal, err := Propose(f.priorID, f.prior, in, rendering, f.display)
		if err != nil {
			return nil, err
		}
		forecast := Forecast{Rendered: proposal.Rendered, Warnings: proposal.Warnings}
		if hasStandIns {
			forecast.Unknown = unknownKeys(t, proposal.Rendered, f.prior.Memory.maskFor(t))
		}
		if f.prior.Memory.Predecessor != (owner.Predecessor{}) {
			if forecast, err = f.takeOver(ctx, in, rendering, forecast); err != nil {
				return nil, err
			}
		}
		cases = append(cases, forecast)
	}
	if mayLeaveDrift := f.prior.Status == Drifted && !t.Nodes[0].Spec.Policy.SelfHeal; mayLeaveDrift && hasStandIns {
		cases = append(cases, Forecast{Rendered: f.prior.Rendered})
	}
	return cases, nil
}

// takeOver sets a forecast against the predecessor, as Run.TakeOver does a proposal.
func (f forecaster) takeOver(ctx context.Context, in Input, rendering *Rendering, forecast Forecast) (Forecast, error) {
	if rendering.HasPlaceholders() || in.Disconnected {
		// A real render cannot be traced.
		return Forecast{}, doubt{fmt.Errorf("the real values have to be compared with %s", f.prior.Memory.Predecessor)}
	}
	// An entry may get another key, so its text has to tell that it is unknown.
	marked := Proposal{Rendered: maps.Clone(forecast.Rendered), Warnings: forecast.Warnings}
	for _, key := range forecast.Unknown {
		marked.Rendered[key] = unknown.Text
	}
	proposal, err := f.run.TakeOver(ctx, in, f.prior, rendering, marked)
	taken := Forecast{Rendered: proposal.Rendered, Warnings: proposal.Warnings}
	for key, text := range proposal.Rendered {
		if text == unknown.Text {
			taken.Unknown = append(taken.Unknown, key)
		}
	}
	return taken, err
}

// render makes a traced render. upgraded is nil for the stages that the record has.
func (f forecaster) render(
	ctx context.Context, in Input, upgraded map[string][]string,
) (*environment, *tree.Tree, error) {
	memory := f.prior.Memory
	env := f.run.newEnvironment(in, memory, f.run.recordOf(in, memory), nil)
	env.trace = &trace.Log{}
	env.upgrades.decided = upgraded
	expanded, err := tree.Expand(ctx, in.Root, env)
	questions, cause := env.trace.Result()
	if cause != nil {
		return nil, nil, doubt{cause}
	}
	var t *tree.Tree
	if err == nil {
		t, err = env.place(ctx, expanded, nil)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case len(t.Conflicts) > 0:
		return nil, nil, doubt{errors.New("two applications may define the same thing")}
	}
	s := steadiness{env: env, tree: t, definitions: expanded.Definitions(), questions: questions}
	if err := cmp.Or(s.check(), checkNoEarlierSpill(t, memory.Items)); err != nil {
		return nil, nil, doubt{err}
	}
	return env, t, nil
}

// unknownKeys returns the keys of the entries that have a stand-in. What is handed to a controller has the values
// themselves, or a revision that depends on them.
func unknownKeys(t *tree.Tree, rendered map[string]string, mask object.Mask) (keys []string) {
	isUnknown := map[string]bool{}
	for _, obj := range slices.Concat(t.Objects, t.Hooks) {
		if obj.IsHandedOver() || unknown.InObject(obj.Object) {
			for _, node := range obj.Claimants {
				isUnknown[mask.ShownID(obj.ID).Key(node.Path)] = true
			}
		}
	}
	for _, declaration := range t.Declarations {
		if unknown.InValue(declaration.Manifest) {
			isUnknown[mask.ShownID(declaration.ID).Key(declaration.Path)] = true
		}
	}
	for key := range rendered {
		if isUnknown[key] || isUnknown[withoutNumber(key)] {
			keys = append(keys, key)
		}
	}
	return keys
}

// commonTo returns what holds in all cases, with the warnings of the first.
func commonTo(cases []Forecast) (Forecast, error) {
	first := cases[0]
	var keys []string
	for _, other := range cases {
		if !haveSameKeys(first.Rendered, other.Rendered) {
			return Forecast{}, doubt{errors.New("an unknown value decides which objects there are")}
		}
		keys = append(keys, other.Unknown...)
		for key, text := range other.Rendered {
			if text != first.Rendered[key] {
				keys = append(keys, key)
			}
		}
	}
	first.Unknown = slices.Compact(slices.Sorted(slices.Values(keys)))
	return first, nil
}
