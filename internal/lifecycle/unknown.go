package lifecycle

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/unknown"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
)

// Gap says how much of a configuration is missing for its unknown arguments.
type Gap int

// The gaps, from the least to the greatest.
const (
	// LacksParameters means that the input is whole, with stand-ins for any unknown Helm parameters.
	LacksParameters Gap = iota
	// LacksValues means that the sources can be fetched, and that some of what they are rendered with is missing.
	LacksValues
	// LacksSources means that not even the sources are known.
	LacksSources
)

func isConnectionAttribute(name string) bool {
	return name == ConnectionAttribute || name == "clusters"
}

// LacksConnection reports that some cluster cannot be reached before the apply. attributes are the provider's unknown.
func LacksConnection(attributes []string) bool {
	return slices.ContainsFunc(attributes, isConnectionAttribute)
}

func (o Options) lacksConnection() bool { return LacksConnection(o.Unknown) }

// gap returns what the provider's unknown attributes take from every resource.
func (o Options) gap() Gap {
	switch {
	case slices.Contains(o.Unknown, "source_overrides"):
		return LacksSources
	case slices.ContainsFunc(o.Unknown, func(name string) bool { return !isConnectionAttribute(name) }):
		return LacksValues
	}
	return LacksParameters
}

// pinsWithoutCluster returns the pins of a refresh that may contact no cluster.
func pinsWithoutCluster(ctx context.Context, s *shared, request RefreshRequest) pin.Pins {
	memory := request.Prior.State.Memory
	if request.Input == nil || memory.Bootstrapped || s.options.gap() != LacksParameters {
		return pin.Pins{}
	}
	return s.run.PinRevisions(ctx, *request.Input, memory)
}

// planWithUnknowns plans a resource of which some arguments, or some of the provider's, are not known yet.
// Apart from a chart that does not exist, nothing fails it: the apply may bring whatever is missing.
func (p planning) planWithUnknowns(ctx context.Context) Planned {
	options, in := p.shared.options, p.request.Config.Input
	p.shared.run.ExpectUnknown()
	gap := max(p.request.Gap, options.gap())
	// A new cluster cannot be asked for its APIs, and no record tells which of the objects' kinds have a namespace.
	isNewOnUnknownCluster := p.request.Prior.ID == "" && options.lacksConnection()
	var failure error
	if gap == LacksParameters && !isNewOnUnknownCluster {
		var planned Planned
		if planned, failure = p.planForecast(ctx); failure == nil {
			return planned
		}
	}
	var likely []string
	if gap != LacksSources && (p.request.Creating || options.lacksConnection()) {
		var err error
		likely, err = p.shared.run.LikelyKeys(ctx, in)
		if p.failsForAbsentChart(err, gap) {
			return Planned{}
		}
	}
	reasons := []string{p.namesUnknown(), explainForecast(failure), p.adviceOnDocuments()}
	reason := strings.Join(slices.DeleteFunc(reasons, func(text string) bool { return text == "" }), " ")
	if !p.request.Creating || len(likely) == 0 {
		return p.planUnknown(reason)
	}
	return p.planUnknown(reason,
		"\nWithout a cluster, and with what is known, the sources render:", readable(strings.Join(likely, "\n")))
}

// planForecast returns an error unless some entries are sure to come out the same at apply.
func (p planning) planForecast(ctx context.Context) (Planned, error) {
	options, in := p.shared.options, p.request.Config.Input
	if options.lacksConnection() {
		in = in.Disconnect()
	}
	name := in.Root.Name()
	forecast, err := p.shared.run.Forecast(ctx, p.request.Prior.ID, p.prior.UnderRoot(name), in, options.Display)
	if err != nil {
		return Planned{}, err
	}
	for i, warning := range forecast.Warnings {
		forecast.Warnings[i].Detail = readable(warning.Detail)
	}
	p.out.Warn(forecast.Warnings)
	if len(forecast.Unknown) > 0 {
		p.out.WarnOf(name, warncode.SomeObjectsUnknown, p.namesUnknown()+" "+p.explainMinusSigns()+
			"Only these objects depend on it:\n"+strings.Join(forecast.Unknown, "\n"))
	}
	if options.lacksConnection() {
		p.out.WarnOf(name, warncode.ClusterNotRead, p.namesUnknown()+
			" The plan compares the sources with the last refresh, and cannot show any drift since.")
	}
	return Planned{ObjectsUnknown: true, Forecast: &forecast}, nil
}

// failsForAbsentChart fails the plan before a cluster is built for a chart that its repository does not have.
func (p planning) failsForAbsentChart(err error, gap Gap) bool {
	in := p.request.Config.Input
	if err == nil || !p.shared.options.lacksConnection() {
		return false
	}
	// A missing value may be what names the chart of a nested application.
	isWhole := gap == LacksParameters && len(p.request.Unknown) == 0
	absent := plan.AbsentCharts(err, func(path string) bool { return isWhole || in.Root.Owns(path) })
	if absent != nil {
		p.out.FailRender(in.Root.Name(), absent)
	}
	return absent != nil
}

func (p planning) namesUnknown() string {
	names := slices.Clone(p.request.Unknown)
	for _, name := range p.shared.options.Unknown {
		names = append(names, "the provider's "+name)
	}
	return "The value of " + strings.Join(names, " and ") + " is not known yet."
}

// explainForecast says why not even some of the objects are known. failure may be nil.
func explainForecast(failure error) string {
	switch {
	case failure == nil:
		return ""
	case errors.Is(failure, plan.ErrDoubt):
		return "No object is certain: " + failure.Error() + "."
	}
	cause, _, _ := strings.Cut(failure.Error(), "\n")
	return "The sources cannot be rendered without it: " + readable(cause) + "."
}

func (p planning) adviceOnDocuments() string {
	if p.request.Gap == LacksParameters {
		return ""
	}
	return "One unknown value makes all of a YAML document unknown. In helm.parameters, helm.string_parameters or " +
		"sensitive_parameters it hides only the objects that print it."
}

// explainMinusSigns is empty or ends in a space.
func (p planning) explainMinusSigns() string {
	if len(p.prior.Rendered) == 0 {
		return ""
	}
	return "Terraform prints the present text of an unknown object with minus signs. That is not a deletion. "
}

func readable(text string) string { return unknown.Replace(text, "(known after apply)") }

// planUnknown plans a resource of whose objects nothing is certain. moreLines end its warning.
func (p planning) planUnknown(reason string, moreLines ...string) Planned {
	p.shared.run.ExpectUnknown()
	detail := reason + " " + p.explainMinusSigns() + "This plan cannot show what will be applied or pruned. " +
		"To review that, first apply what it depends on, with -target."
	p.out.WarnOf(p.request.Config.Input.Root.Name(), warncode.ObjectsUnknown,
		append([]string{detail}, moreLines...)...)
	return Planned{ObjectsUnknown: true}
}
