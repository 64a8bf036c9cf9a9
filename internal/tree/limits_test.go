package tree

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/argocm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit/limittest"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset"
)

// endless renders, for each application, more of them and a ConfigMap.
type endless struct {
	Environment
	children int
	data     string
}

func (endless) Capabilities(context.Context, string) (render.Capabilities, error) {
	return render.Capabilities{}, nil
}
func (endless) Configured() []spec.Cluster      { return nil }
func (endless) SameRepository(a, b string) bool { return a == b }
func (endless) Access(context.Context, string, *Token) (appset.Access, error) {
	return appset.Access{Token: "the provider's"}, nil
}

func (e endless) Render(_ context.Context, n *Node, _ render.Capabilities) (render.Result, error) {
	values := []map[string]any{{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "a"}, "data": map[string]any{"a": e.data}}}
	for i := range e.children {
		name := fmt.Sprint(n.Spec.Name, "-", i)
		values = append(values, map[string]any{
			"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": map[string]any{"name": name},
			"spec": map[string]any{
				"destination": map[string]any{"server": spec.HomeClusterServer}, "source": map[string]any{"repoURL": "https://git.example.com/a", "path": name},
			},
		})
	}
	var result render.Result
	for _, value := range values {
		manifests, err := object.FromValue(value, object.Origin{File: "a"})
		if err != nil {
			return result, err
		}
		result.Manifests = append(result.Manifests, manifests...)
	}
	return result, nil
}

func TestATreeThatGrowsWithoutEndIsRefusedOnce(t *testing.T) {
	limittest.Capped(t, func(t *testing.T) {
		for want, env := range map[string]endless{
			"more than 20 levels deep":     {children: 1},
			"more than 50000 applications": {children: 500},
			"more than 4096 MiB":           {children: 3, data: strings.Repeat("x", 32<<20)},
		} {
			_, err := Expand(t.Context(), Root{Application: &spec.Application{Name: "a"}}, env)
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
				t.Errorf("got %.500v, want one error with %q", err, want)
			}
		}
	})
}

func TestOnlyTheConfigurationMaySendATokenUnverified(t *testing.T) {
	e, root := &expander{env: endless{}}, &draftNode{}
	for node, want := range map[*draftNode]bool{root: false, {parent: root}: true} {
		if access, err := (generatorEnvironment{expander: e, node: node}).Access(t.Context(), "", "", nil); err != nil || access.Verify != want {
			t.Errorf("Verify is %t, want %t: %v", access.Verify, want, err)
		}
	}
}

func (endless) ArgoCDSettings(context.Context) (argocm.Settings, error) {
	return argocm.Settings{}, nil
}
