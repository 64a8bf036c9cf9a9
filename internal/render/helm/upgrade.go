package helm

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/unknown"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/intercept"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// Stage is how far a release has come, and decides .Release.IsUpgrade.
type Stage int

// The stages of a release.
const (
	// Install renders as an install.
	Install Stage = iota
	// Installed renders as an install too, unless that fails. The chart or its values have then changed,
	// so it renders as an upgrade.
	Installed
	// Upgrade renders as an upgrade.
	Upgrade
)

// execution is what one run of the templates has given.
type execution struct {
	manifests []object.Manifest
	usage     intercept.Usage
}

// executeAtStage runs the templates as an install or, if the release's stage asks for it, as an upgrade.
//
// A chart may rightly expect to find its own Secrets in an upgrade: Bitnami's refuse to generate a password then.
// But lookups do not find those, so that each render asks for the same generated values. So an upgrade is
// rendered after an install, whose Secrets stand in for the ones in the cluster.
func (r rendering) executeAtStage(ctx context.Context, readsStage bool) (_ execution, isUpgrade bool, _ error) {
	stage := r.release.Stage
	upgrade := r
	upgrade.isUpgrade = true
	upgrade.host = r.host.Fork()

	install, err := r.execute(ctx)
	isRefused := err != nil && ctx.Err() == nil && limit.In(err) == nil
	wantsUpgrade := stage == Upgrade || stage == Installed && isRefused
	if !readsStage || !wantsUpgrade {
		return install, stage == Upgrade, err
	}
	result, err := upgrade.executeKeepingPasswords(ctx, install)
	result.usage.Generated = result.usage.Generated || install.usage.Generated
	return result, true, err
}

// passwordDemand is the error of an upgrade that a chart has stopped in order to be given a password.
type passwordDemand struct{ error }

func (d passwordDemand) Unwrap() error { return d.error }

// asksForPassword reads an error of the engine, for the message of a fail or a required.
func asksForPassword(err error) bool {
	match := shortError.FindStringSubmatch(err.Error())
	return match != nil && match[1] == "execution" && strings.Contains(strings.ToLower(match[4]), "password")
}

func isPasswordDemand(err error) bool {
	_, isDemand := errors.AsType[passwordDemand](err)
	return isDemand
}

// executeKeepingPasswords is executeAfter for a chart that may demand its current passwords as values, for fear that
// an upgrade would generate new ones. That cannot happen here, so the demand is passed over. It is mostly in NOTES.txt.
func (r rendering) executeKeepingPasswords(ctx context.Context, install execution) (execution, error) {
	result, err := r.executeAfter(ctx, install)
	findsOwnPasswords := install.usage.Generated || install.usage.Lookup
	if !findsOwnPasswords || !isPasswordDemand(err) {
		return result, err
	}
	r.skipsNotes = true
	result, err = r.executeAfter(ctx, install)
	if !isPasswordDemand(err) {
		return result, err
	}
	r.warn("The chart %s refuses an upgrade without its passwords as values, so it is rendered as an install, "+
		"with the passwords that it has. To have .Release.IsUpgrade, put them in sensitive_values.", r.dir)
	return install, nil
}

// executeAfter runs the templates with lookups that also find the Secrets of an install.
func (r rendering) executeAfter(ctx context.Context, install execution) (execution, error) {
	installed := r.secretsOf(install)
	result, err := r.executeFinding(ctx, installed)
	if err != nil {
		return execution{}, err
	}
	if err := r.checkNewSecrets(ctx, installed); err != nil {
		return execution{}, err
	}
	// A Secret that a chart renders only while it is absent must not find itself.
	rendered := r.secretsOf(result)
	remaining := maps.Clone(installed)
	maps.DeleteFunc(remaining, func(name types.NamespacedName, _ map[string]any) bool { return rendered[name] == nil })
	if len(remaining) == len(installed) {
		return result, nil
	}
	again, err := r.executeFinding(ctx, remaining)
	if err == nil && len(r.secretsOf(again)) > len(rendered) {
		return again, nil
	}
	return result, ctx.Err()
}

// checkNewSecrets finds an upgrade that renders only because Secrets that do not exist yet stand in for live ones.
// Helm would stop there. That is an error if another Secret leaves, since the chart has then probably renamed it, and
// the data on its volumes needs the old value. Otherwise the upgrade adds a component, which needs no earlier value.
func (r rendering) checkNewSecrets(ctx context.Context, installed secrets) error {
	knowsWhatExists := r.release.RecordedSecrets != nil && r.host.Lookup != nil
	if !knowsWhatExists || r.host.Real {
		return nil
	}
	recorded := r.release.RecordedSecrets()
	existing := maps.Clone(installed)
	maps.DeleteFunc(existing, func(name types.NamespacedName, _ map[string]any) bool {
		return !slices.Contains(recorded, name)
	})
	added := existing.namesMissing(slices.Collect(maps.Keys(installed)))
	if added == "" {
		return nil
	}
	// The output of this run is dropped, so it must leave no generated value and no trace.
	r.host = r.host.Fork()
	r.host.Generator, r.host.Trace = nil, nil
	_, refusal := r.executeFinding(ctx, existing)
	if refusal == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	const wayOut = "If existing data needs an earlier password or id, set it in sensitive_parameters."
	if leaving := installed.namesMissing(recorded); leaving != "" {
		// The refusal is not wrapped, or it would pass for a demand that can be passed over.
		return hint.With(fmt.Errorf("the upgrade replaces the Secret %s by %s, and the chart refuses that: %s",
			leaving, added, refusal.Error()), wayOut+" Otherwise set a new value there.")
	}
	r.warn("Helm would refuse this upgrade of the chart %s, which expects a Secret that does not exist yet. "+
		"The apply creates %s. %s The cause: %v", r.Name(), added, wayOut, refusal)
	return nil
}

// secrets are Secrets as a lookup finds them.
type secrets map[types.NamespacedName]map[string]any

// namesMissing lists, for a message, those of some names that s lacks.
func (s secrets) namesMissing(names []types.NamespacedName) string {
	var missing []string
	for _, name := range names {
		if s[name] == nil {
			missing = append(missing, name.String())
		}
	}
	slices.Sort(missing)
	return strings.Join(missing, ", ")
}

// executeFinding runs the templates with lookups that fall back on some Secrets.
func (r rendering) executeFinding(ctx context.Context, fallback secrets) (execution, error) {
	lookup := r.host.Lookup
	r.host = r.host.Fork()
	r.host.Lookup = func(ctx context.Context, query intercept.LookupQuery) (found map[string]any, err error) {
		if lookup != nil {
			found, err = lookup(ctx, query)
		}
		isSecret := query.APIVersion == "v1" && query.Kind == object.Secret.Kind
		if found == nil && isSecret {
			found = fallback[types.NamespacedName{Namespace: query.Namespace, Name: query.Name}]
		}
		return found, err
	}
	return r.execute(ctx)
}

func (r rendering) secretsOf(run execution) secrets {
	all := secrets{}
	for _, manifest := range run.manifests {
		if object.KindOf(manifest.Unstructured) != object.Secret || manifest.GetName() == "" {
			continue
		}
		secret := manifest.DeepCopy()
		secret.SetNamespace(cmp.Or(secret.GetNamespace(), r.release.Namespace))
		data := map[string]any{}
		maps.Copy(data, object.Map(secret.Object, "data"))
		for key, value := range object.Map(secret.Object, "stringData") {
			text := fmt.Sprint(value)
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
			if unknown.In(text) {
				data[key] = unknown.Encoded(text)
			}
		}
		secret.Object["data"] = data
		delete(secret.Object, "stringData")
		all[types.NamespacedName{Namespace: secret.GetNamespace(), Name: secret.GetName()}] = secret.Object
	}
	return all
}
