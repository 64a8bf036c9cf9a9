package controllers

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers/recording"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

var record = flag.Bool("record", false, "write the real controllers' answers to recording/testdata")

const sceneTimeout = 2 * time.Minute

type live = *unstructured.Unstructured

// stage is what the scenes of one product share.
type stage struct {
	installation
	git                  *gitserver.Server
	repository, registry *chartserver.Server
	description          string
}

// scene is one scenario. In its texts, @NAME@ is its name and namespace, and @REPO@ its repository's URL.
type scene struct {
	*stage
	t    *testing.T
	name string
	repo *gitserver.Repo
}

// TestProtocol holds the real controllers, or their stand-ins, to the same scenarios and the same recordings.
func TestProtocol(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a cluster")
	}
	must := (&scene{t: t}).must
	setting, err := FromEnvironment()
	must(err)
	if *record && setting.ProgramsDir == "" {
		t.Fatalf("recording needs the real controllers' programs; set %s", Variable)
	}
	cluster, err := testcluster.Start(t.Context(), t.TempDir())
	must(err)
	t.Cleanup(cluster.Stop)
	cluster.Config.WarningHandler = rest.NoWarnings{}
	git, err := gitserver.Start(t.TempDir())
	must(err)
	t.Cleanup(git.Stop)
	repository, err := chartserver.StartRepository(chartserver.Options{Anonymous: true})
	must(err)
	t.Cleanup(repository.Stop)
	registry, err := chartserver.StartRegistry(chartserver.Options{Anonymous: true})
	must(err)
	t.Cleanup(registry.Stop)

	for name, product := range map[string]struct {
		provide func(context.Context, *testcluster.Cluster, string, Servers) (Provided, error)
		scenes  map[string]func(*scene)
	}{"ArgoCD": {setting.ProvideArgoCD, argoScenes}, "Flux": {setting.ProvideFlux, fluxScenes}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			provided, err := product.provide(t.Context(), cluster, t.ArtifactDir(), Servers{git, []*chartserver.Server{repository, registry}})
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(provided.Stop)
			t.Log("running against", provided.Description)
			shared := &stage{git: git, repository: repository, registry: registry, description: provided.Description}
			shared.client = dynamic.NewForConfigOrDie(cluster.Config)
			for name, play := range product.scenes {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					play(newScene(t, shared, "scene-"+name))
				})
			}
		})
	}
}

func newScene(t *testing.T, shared *stage, name string) *scene {
	s := &scene{stage: shared, t: t, name: name}
	var err error
	s.repo, err = shared.git.NewRepo(name)
	s.must(err)
	s.create("{apiVersion: v1, kind: Namespace, metadata: {name: @NAME@}}")
	return s
}

func (s *scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// expand also gives @TOKEN@ a new value.
func (s *scene) expand(text string) string {
	return strings.NewReplacer("@NAME@", s.name, "@REPO@", s.repo.HTTPSURL(), "@TOKEN@", "token-"+rand.Text()).Replace(text)
}

// commit makes the objects all that the directory app holds.
func (s *scene) commit(objects ...string) string {
	s.t.Helper()
	commit, err := s.repo.Commit(map[string]string{"app/objects.yaml": s.expand("---\n" + strings.Join(objects, "\n---\n"))})
	s.must(err)
	return commit
}

// stoppedServer returns a repository's URL on a server that has just been stopped.
func (s *scene) stoppedServer() string {
	server := httptest.NewServer(nil)
	server.Close()
	return server.URL + "/gone.git"
}

func (s *scene) parse(text string) live {
	s.t.Helper()
	obj := &unstructured.Unstructured{}
	s.must(yaml.Unmarshal([]byte(s.expand(text)), &obj.Object))
	return obj
}

func (s *scene) create(text string) live {
	s.t.Helper()
	obj := s.parse(text)
	created, err := s.resource(obj).Create(s.t.Context(), obj, metav1.CreateOptions{FieldManager: fieldManager})
	s.must(err)
	return created
}

// patch takes a merge patch in YAML.
func (s *scene) patch(obj live, text string) live {
	s.t.Helper()
	patch, err := yaml.YAMLToJSON([]byte(s.expand(text)))
	s.must(err)
	patched, err := s.resource(obj).Patch(s.t.Context(), obj.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
	s.must(err)
	return patched
}

func (s *scene) configMap(name string) live { return newObject("v1", "ConfigMap", s.name, name, nil) }

// get returns nil for an object that does not exist.
func (s *scene) get(obj live) live {
	s.t.Helper()
	found, err := s.resource(obj).Get(s.t.Context(), obj.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	s.must(err)
	return found
}

func (s *scene) poll(what string, passes func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(sceneTimeout); !passes(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("%s does not happen", what)
		}
	}
}

// remove deletes an object, and waits until it and the others have gone.
func (s *scene) remove(obj live, others ...live) {
	s.t.Helper()
	s.must(s.resource(obj).Delete(s.t.Context(), obj.GetName(), metav1.DeleteOptions{}))
	for _, gone := range append(others, obj) {
		s.poll("the deletion of "+gone.GetKind()+" "+gone.GetName(), func() bool { return s.get(gone) == nil })
	}
}

func (s *scene) lacks(obj live) {
	s.t.Helper()
	if found := s.get(obj); found != nil && found.GetDeletionTimestamp() == nil {
		s.t.Fatalf("%s %s exists", obj.GetKind(), obj.GetName())
	}
}

// valueAt follows a dotted path. A list's item is named by its position or its type. What is absent is "".
func valueAt(obj live, path string) string {
	var value any = obj.Object
	steps := recording.Steps(path)
	if label, found := strings.CutPrefix(path, "metadata.labels."); found {
		steps = []string{"metadata", "labels", label}
	}
	for _, step := range steps {
		switch holder := value.(type) {
		case map[string]any:
			value = holder[step]
		case []any:
			index, err := strconv.Atoi(step)
			if err != nil {
				index = slices.IndexFunc(object.Maps(holder), func(item map[string]any) bool { return item["type"] == step })
			}
			if value = nil; index >= 0 && index < len(holder) {
				value = holder[index]
			}
		}
	}
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// unmet returns the first of the claims, each "path=pattern", that does not hold.
func (s *scene) unmet(obj live, claims []string) string {
	for _, claim := range claims {
		path, pattern, _ := strings.Cut(s.expand(claim), "=")
		if got := valueAt(obj, path); !regexp.MustCompile("(?s)^(" + pattern + ")$").MatchString(got) {
			return fmt.Sprintf("%s is %q, want %q", path, got, pattern)
		}
	}
	return ""
}

// has checks an object as it is now.
func (s *scene) has(obj live, claims ...string) {
	s.t.Helper()
	found := s.get(obj)
	if found == nil {
		s.t.Fatalf("%s %s does not exist", obj.GetKind(), obj.GetName())
	}
	if unmet := s.unmet(found, claims); unmet != "" {
		s.t.Fatalf("%s %s: %s", obj.GetKind(), obj.GetName(), unmet)
	}
}

// answer is a request, and each state of its object since.
type answer struct {
	*scene
	request live
	states  []live
}

// until follows an object from a request, or from when it appears, until the claims hold.
func (s *scene) until(request live, claims ...string) answer {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), sceneTimeout)
	defer cancel()
	watcher, err := s.resource(request).Watch(ctx, metav1.ListOptions{
		FieldSelector: "metadata.name=" + request.GetName(), ResourceVersion: request.GetResourceVersion(),
	})
	s.must(err)
	defer watcher.Stop()
	a, last := answer{scene: s, request: request}, request
	for s.unmet(last, claims) != "" {
		next, isObject := (<-watcher.ResultChan()).Object.(live)
		if !isObject {
			status, _ := yaml.Marshal(last.Object["status"])
			s.t.Fatalf("%s %s: %s\n%s", request.GetKind(), request.GetName(), s.unmet(last, claims), status)
		}
		a.states, last = append(a.states, next), next
	}
	return a
}

func (a answer) last() live { return a.states[len(a.states)-1] }

// is checks that the answer ends as a recording does, or records it. A variable is "name=pattern with a group".
func (a answer) is(track recording.Track, name string, variables ...string) {
	a.t.Helper()
	var patterns []recording.Variable
	for _, variable := range append(variables, `generations=generation (-?\d+ -> \d+)`) {
		name, pattern, _ := strings.Cut(a.expand(variable), "=")
		patterns = append(patterns, recording.Variable{Name: name, Pattern: regexp.MustCompile("(?s)" + pattern)})
	}
	got := track.Record(a.request, a.states, patterns)
	if *record {
		got.RecordedFrom = a.description
		a.save(filepath.Join("recording", track.File(name)), got)
		a.save(filepath.Join(a.t.ArtifactDir(), filepath.Base(track.File(name))), append([]live{a.request}, a.states...))
		return
	}
	want, err := track.Load(name)
	a.must(err)
	if got, want := object.Canonical(got.Last()), object.Canonical(want.Last()); got != want {
		a.t.Errorf("the answer does not end as %s does:\n got %s\nwant %s", track.File(name), got, want)
	}
}

func (s *scene) save(file string, value any) {
	s.t.Helper()
	text, err := yaml.Marshal(value)
	s.must(err)
	s.must(os.WriteFile(file, text, 0o644))
}

func configMap(name, value string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {value: %q}}", name, value)
}

func deployment(image string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: %q}]}}}}`, image)
}

func job(image, annotations string) string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {%s}}, spec: {backoffLimit: 0,
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: %q}]}}}}`, annotations, image)
}

// refusedService passes a dry run on the client, and not the server.
const refusedService = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 99999}]}}"
