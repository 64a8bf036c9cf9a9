package drift_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
)

func TestDefaultsAndRewritesAreNoDrift(t *testing.T) {
	const service = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {%s}}"
	const database = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {volumeClaimTemplates: [{spec: {%s}}]}}"
	for name, c := range map[string]struct {
		manifest, stored string
		keepsAnswer      bool
	}{
		"nothing":                   {container("image: a"), container("image: a"), false},
		"defaults beside":           {container("image: a"), deployment(", replicas: 1", ", image: a, imagePullPolicy: Always"), false},
		"defaults in an empty map":  {deployment(", strategy: {}", ""), deployment(", strategy: {type: RollingUpdate}", ""), false},
		"a default in a null":       {deployment(", replicas: null", ""), deployment(", replicas: 1", ""), false},
		"canonical quantities":      {container("resources: {limits: {cpu: 1000m, memory: 0.5Gi}}"), container("resources: {limits: {cpu: '1', memory: 512Mi}}"), true},
		"a number becomes a string": {container("resources: {requests: {cpu: 0.1}}"), container("resources: {requests: {cpu: 100m}}"), true},
		"a webhook's mirror":        {container("image: a"), container("image: mirror/a"), true},
		"a zero is not stored":      {deployment(", minReadySeconds: 0", ""), deployment("", ""), true},
		"empty lists are dropped":   {container("env: [], args: null"), deployment("", ""), true},
		"an empty map is dropped":   {configMap(""), "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}", true},
		"a null becomes a string":   {configMap("empty: null"), configMap("empty: ''"), false},
		"a defaulted key of a list": {
			container("ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]"),
			container("ports: [{containerPort: 53, protocol: TCP}, {containerPort: 53, protocol: UDP}]"), false,
		},
		"allocated values": {
			fmt.Sprintf(service, "clusterIP: '', ports: [{port: 80, nodePort: null}]"),
			fmt.Sprintf(service, "clusterIP: 10.0.0.1, ports: [{port: 80, protocol: TCP, nodePort: 30000}]"), true,
		},
		"defaults in a list that is one value": {
			fmt.Sprintf(database, "resources: {requests: {storage: 1024Mi}}"),
			fmt.Sprintf(database, "resources: {requests: {storage: 1Gi}}, volumeMode: Filesystem"), true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := track(t, nil, c.manifest, c.stored)
			expectChanges(t, o.changes(t, nil), "")
			if (o.baseline.Accepted != nil) != c.keepsAnswer {
				t.Errorf("Accepted is %v, want it kept: %t", o.baseline.Accepted, c.keepsAnswer)
			}
			if _, hasMark := o.baseline.Fields.At(field.Names("metadata", "labels", owner.Key)); hasMark {
				t.Error("the baseline has the owner's mark")
			}
		})
	}
}

func TestDriftIsFoundAndHealed(t *testing.T) {
	const a, b = "{name: A, value: a}", "{name: B, value: b}"
	plain := container("image: a")
	sidecar := strings.Replace(plain, "[{name: main", "[{name: sidecar, image: proxy}, {name: main", 1)
	annotated := func(key string) string { return withMetadata(plain, "annotations: {"+key+": x}") }
	for name, c := range map[string]struct {
		manifest, stored string
		manager, edited  string
		want             string
	}{
		"a value changed by hand": {manifest: plain, manager: "kubectl-set", edited: container("image: hotfix"),
			want: "[name=main].image was changed by kubectl-set"},
		"a value changed by a controller": {manifest: configMap("a: ours"), manager: "rival", edited: configMap("a: theirs"),
			want: ".data.a was changed by rival"},
		"a rewritten value changed": {manifest: plain, stored: container("image: mirror/a"), manager: "script", edited: plain,
			want: "[name=main].image was changed by script"},
		"the last digit of a large number": {manifest: widget("big: 9007199254740993"), manager: "script", edited: widget("big: 9007199254740992"),
			want: ".spec.big was changed by script"},
		"replicas that the manifest states": {manifest: deployment(", replicas: 1", ""), manager: "kubectl/scale", edited: deployment(", replicas: 3", ""),
			want: ".spec.replicas was changed by kubectl"},
		"a false that the server does not store": {manifest: container("stdin: false"), stored: deployment("", ""), manager: "script", edited: container("stdin: true"),
			want: "[name=main].stdin was changed by script"},
		"an empty selector filled": {manifest: networkPolicy("podSelector: {}"), manager: "script", edited: networkPolicy("podSelector: {matchLabels: {a: b}}"),
			want: ".spec.podSelector was changed by script"},
		"a key removed": {manifest: configMap("a: '1', b: '1'"), manager: "script", edited: configMap("a: '1'"), want: ".data.b was removed"},
		"an item removed": {manifest: container("env: [" + a + ", " + b + "]"), manager: "script", edited: container("env: [" + a + "]"),
			want: "[name=main].env[name=B] was removed"},
		"items that changed places": {manifest: container("env: [" + a + ", " + b + "]"), manager: "kubectl-edit", edited: container("env: [" + b + ", " + a + "]"),
			want: "[name=main].env was reordered"},
		"an item added by hand": {manifest: plain, manager: "kubectl-set", edited: container("image: a, env: [" + a + "]"),
			want: "[name=main].env[name=A] was added by kubectl-set"},
		"a field added by hand": {manifest: plain, manager: "kubectl-set", edited: container("image: a, resources: {limits: {cpu: '1'}}"),
			want: "[name=main].resources.limits.cpu was added by kubectl-set"},
		"a label added by hand": {manifest: plain, manager: "kubectl-label", edited: withMetadata(plain, "labels: {debug: x}"),
			want: ".metadata.labels.debug was added by kubectl-label"},
		"a label added in a dashboard": {manifest: plain, manager: "k9s", edited: withMetadata(plain, "labels: {debug: x}"),
			want: ".metadata.labels.debug was added by k9s"},
		"a port renumbered by any tool": {
			manifest: container("ports: [{name: http, containerPort: 80, protocol: TCP}]"), manager: "script",
			edited: container("ports: [{name: http, containerPort: 83, protocol: TCP}]"),
			want:   "[name=main].ports[containerPort=80,protocol=TCP] was removed; [name=main].ports[containerPort=83,protocol=TCP] was added by script",
		},
		"an empty list filled by hand": {manifest: networkPolicy("ingress: []"), manager: "kubectl-edit", edited: networkPolicy("ingress: [{}]"),
			want: ".spec.ingress was added by kubectl-edit"},
		"a probe of another type": {
			manifest: container("readinessProbe: {httpGet: {port: 80}}"), manager: "kubectl-patch", edited: container("readinessProbe: {tcpSocket: {port: 81}}"),
			want: "[name=main].readinessProbe.httpGet.port was removed; [name=main].readinessProbe.tcpSocket.port was added by kubectl-patch",
		},

		"a controller's sidecar":              {manifest: plain, manager: "injector", edited: sidecar},
		"a controller's label":                {manifest: plain, manager: "injector", edited: withMetadata(plain, "labels: {injected: x}")},
		"an open map filled by a controller":  {manifest: container("resources: {}"), manager: "vpa", edited: container("resources: {limits: {cpu: '1'}}")},
		"a list filled by a controller":       {manifest: clusterRole("[]"), manager: "aggregator", edited: clusterRole("[{verbs: [get]}]")},
		"a caBundle filled by a controller":   {manifest: widget("caBundle: ''"), manager: "cainjector", edited: widget("caBundle: abc")},
		"omitted replicas that are scaled":    {manifest: deployment("", ""), manager: "autoscaler/scale", edited: deployment(", replicas: 3", "")},
		"null replicas that are scaled":       {manifest: deployment(", replicas: null", ""), manager: "autoscaler/scale", edited: deployment(", replicas: 3", "")},
		"omitted replicas scaled by a person": {manifest: deployment("", ""), manager: "kubectl/scale", edited: deployment(", replicas: 3", "")},
		"a restart":                           {manifest: plain, manager: "kubectl-rollout", edited: annotated("kubectl.kubernetes.io/restartedAt")},
		"a change cause":                      {manifest: plain, manager: "kubectl-annotate", edited: annotated("kubernetes.io/change-cause")},
	} {
		t.Run(name, func(t *testing.T) {
			o := track(t, nil, c.manifest, c.stored)
			o.live = updated(t, o.live, c.edited, c.manager)
			expectChanges(t, o.changes(t, nil), c.want)
			o.reapply(t, c.manifest, nil)
			healed := c.manifest
			if c.want == "" {
				healed = c.edited
			}
			expectContents(t, o.live, healed)
			expectChanges(t, o.changes(t, nil), "")
		})
	}
}

func TestFieldsLeaveWithTheSource(t *testing.T) {
	before := deployment(", replicas: 2", ", env: [{name: KEEP, value: a}, {name: DEBUG, value: '1'}], livenessProbe: {httpGet: {port: 80}}")
	const changed = ", env: [{name: KEEP, valueFrom: {fieldRef: {fieldPath: metadata.name}}}], livenessProbe: {tcpSocket: {port: 80}}"
	after, afterWithReplicas := deployment("", changed), deployment(", replicas: 2", changed)
	for name, c := range map[string]struct {
		// madeBy has made the object before the provider adopted it, and editedBy has edited it since.
		madeBy, appliedBy, editedBy, edited string
		before, after, want                 string
	}{
		"made by kubectl apply":         {madeBy: "kubectl-client-side-apply", before: before, after: after, want: afterWithReplicas},
		"made by Helm":                  {madeBy: "helm", before: before, after: after, want: afterWithReplicas},
		"made by a server-side apply":   {appliedBy: "kubectl", before: before, after: after, want: afterWithReplicas},
		"made by the provider alone":    {before: before, after: after, want: after},
		"a field that was edited":       {editedBy: "kubectl-patch", edited: configMap("a: '1', b: '2'"), before: configMap("a: '1', b: '1'"), after: configMap("a: '1'"), want: configMap("a: '1'")},
		"an empty string of two owners": {madeBy: "helm", before: configMap("a: '1', b: ''"), after: configMap("a: '1'"), want: configMap("a: '1'")},
		"a null of two owners":          {madeBy: "helm", before: configMap("a: '1', b: null"), after: configMap("a: '1'"), want: configMap("a: '1'")},
		"an empty map of two owners":    {madeBy: "helm", before: widget("selfSigned: {}"), after: widget("ca: a"), want: widget("ca: a")},
		"an empty map that another has filled": {
			editedBy: "vpa", edited: container("resources: {limits: {cpu: '1'}}"),
			before: container("resources: {}"), after: container("image: a"), want: container("image: a, resources: {limits: {cpu: '1'}}"),
		},
		"one of two protocols of a port": {
			madeBy: "helm", before: container("ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]"),
			after: container("ports: [{containerPort: 53}]"), want: container("ports: [{containerPort: 53}]"),
		},
		"labels leave key by key": {
			editedBy: "injector", edited: withMetadata(configMap("a: '1'"), "labels: {ours: x, theirs: x}"),
			before: withMetadata(configMap("a: '1'"), "labels: {ours: x}"), after: configMap("a: '1'"), want: withMetadata(configMap("a: '1'"), "labels: {theirs: x}"),
		},
		"a vacant list stays with its controller": {
			editedBy: "aggregator", edited: clusterRole("[{verbs: [get]}]"), before: clusterRole("[]"), after: clusterRole("null"), want: clusterRole("[{verbs: [get]}]"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			var live *unstructured.Unstructured
			if c.madeBy != "" {
				live = updated(t, nil, c.before, c.madeBy)
			}
			if c.appliedBy != "" {
				live = applied(t, nil, parse(t, c.before), c.appliedBy)
			}
			o := track(t, live, c.before, "")
			if c.editedBy != "" {
				o.live = updated(t, o.live, c.edited, c.editedBy)
			}
			o.reapply(t, c.after, nil)
			expectContents(t, o.live, c.want)
			expectChanges(t, o.changes(t, nil), "")
		})
	}
}

func TestWhatWasSetByHandBeforeAnAdoptionIsTolerated(t *testing.T) {
	o := track(t, updated(t, nil, configMap("ours: '1', old: '1'"), "kubectl-create"), configMap("ours: '1'"), "")
	expectChanges(t, o.changes(t, nil), "")
	o.live = updated(t, o.live, configMap("ours: '1', old: '2', new: '1'"), "kubectl-edit")
	expectChanges(t, o.changes(t, nil), ".data.new was added by kubectl-edit")
}

func TestAdoptionRemovesTheMarksOfArgoCD(t *testing.T) {
	const tracking, copied = owner.ArgoTrackingKey + ": x", "kubectl.kubernetes.io/last-applied-configuration: x"
	with := func(annotations string) string {
		return withMetadata(configMap("a: '1'"), "annotations: {"+annotations+"}")
	}
	for name, c := range map[string]struct{ live, manifest, want string }{
		"both marks":                   {with(tracking + ", " + copied), with(""), with("")},
		"a mark that the manifest has": {with(tracking + ", " + copied), with(tracking), with(tracking)},
		"kubectl's copy alone":         {with(copied), with(""), with(copied)},
	} {
		t.Run(name, func(t *testing.T) {
			live, request := updated(t, nil, c.live, owner.ArgoCDManager), parse(t, c.manifest)
			if entries := drift.Reclaim(request, live, nil, nil, nil); entries != nil {
				live.SetManagedFields(entries)
			}
			expectContents(t, applied(t, live, request, owner.FieldManager), c.want)
		})
	}
}

func TestNothingToReclaim(t *testing.T) {
	o := track(t, nil, configMap("a: '1', b: '1'"), "")
	if entries := drift.Reclaim(parse(t, configMap("a: '2'")), o.live, o.baseline.Fields, o.manifest.Object, nil); entries != nil {
		t.Errorf("got %v for fields that no other manager holds", entries)
	}
}

func TestIgnoredFields(t *testing.T) {
	web := func(image, replicas, a, tuned string) string {
		return deployment(", replicas: "+replicas, ", image: "+image+", env: [{name: A, value: "+a+"}, {name: TUNED, value: "+tuned+"}]")
	}
	for name, rules := range map[string]ignore.Rules{
		"JSON pointers": {{JSONPointers: []string{"/spec/replicas", "/spec/template/spec/containers/0/env/1/value", "/no/such/field"}}},
		"jq expressions": {{JQPathExpressions: []string{
			`select(.metadata.name == "web") | .spec.replicas`, `.spec.template.spec.containers[].env[] | select(.name == "TUNED")`, ".absent[].x",
		}}},
		"a manager": {{ManagedFieldsManagers: []string{"tuner"}}},
	} {
		t.Run(name, func(t *testing.T) {
			o := track(t, nil, web("one", "2", "source", "source"), "")
			o.live = updated(t, o.live, web("one", "3", "source", "tuned"), "tuner")
			expectChanges(t, o.changes(t, rules), "")
			expectChanges(t, o.changes(t, nil), ".spec.replicas was changed by tuner; [name=main].env[name=TUNED].value was changed by tuner")

			next := web("two", "1", "source", "source")
			o.reapply(t, next, rules)
			expectContents(t, o.live, web("two", "3", "source", "tuned"))
			expectChanges(t, o.changes(t, rules), "")

			o.live = updated(t, o.live, web("two", "3", "edited", "tuned"), "kubectl-set")
			expectChanges(t, o.changes(t, rules), "[name=main].env[name=A].value was changed by kubectl-set")

			o.reapply(t, next, nil)
			expectContents(t, o.live, next)
		})
	}
}

func TestRequest(t *testing.T) {
	ignoring := ignore.Rules{{JSONPointers: []string{"/spec/a", "/status"}}}
	withStatus := strings.Replace(widget("a: 2"), "spec:", "status: {ready: true}, spec:", 1)
	for name, c := range map[string]struct {
		manifest, manager, live string
		rules                   ignore.Rules
		want                    string
	}{
		"the manifest":                      {widget("a: 1"), "operator", widget("a: 2"), nil, widget("a: 1")},
		"a copied value needs the version":  {widget("a: 1"), "operator", withStatus, ignoring, withMetadata(widget("a: 2"), "resourceVersion: '7'")},
		"a list that a controller filled":   {widget("a: 1, l: []"), "operator", widget("l: [1]"), nil, widget("a: 1")},
		"a list that a person filled":       {widget("a: 1, l: []"), "kubectl", widget("l: [1]"), nil, widget("a: 1, l: []")},
		"a volume that a controller bound":  {widget("a: 1, volumeName: ''"), "binder", widget("volumeName: v"), nil, widget("a: 1")},
		"any other empty string is a value": {widget("class: ''"), "operator", widget("class: v"), nil, widget("class: ''")},
	} {
		t.Run(name, func(t *testing.T) {
			manifest, live := parse(t, c.manifest), updated(t, nil, c.live, c.manager)
			live.SetResourceVersion("7")
			request, err := drift.Request(manifest, live, c.rules)
			must(t, err)
			expectContents(t, request, c.want)
			expectContents(t, manifest, c.manifest)
		})
	}
}

func TestManaged(t *testing.T) {
	o := track(t, nil, widget("a: 1, b: 1, c: 1"), "")
	o.live = updated(t, o.live, widget("a: 2, b: 1, c: 1, unsent: 1"), "tuner")
	o.live = updated(t, o.live, widget("a: 2, b: 2, c: 1, unsent: 1"), "operator/status")
	if got, want := fmt.Sprint(drift.Managed(o.manifest.Object, o.live)), "map[tuner:[.spec.a]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWitness(t *testing.T) {
	secret := func(fields string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: web}, " + fields + "}"
	}
	for name, c := range map[string]struct {
		// The controller has applied sent, which is the manifest by default. So are shown and stored.
		manifest, shown, sent, stored string
		edited, want                  string
		lacksSecrets                  bool
	}{
		"a changed field":                 {manifest: widget("a: 1"), edited: widget("a: 2"), want: ".spec.a was changed by script"},
		"a field that the server rewrote": {manifest: widget("a: 1000m"), stored: widget("a: '1'"), edited: widget("a: '1', b: 1")},
		"a field that was not applied":    {manifest: widget("a: 1, b: 1"), sent: widget("a: 1"), edited: widget("a: 1, b: 2")},
		"a value that the controller generated": {
			manifest: widget("a: ours"), shown: widget("a: placeholder"), sent: widget("a: theirs"), edited: widget("a: rotated"),
		},
		"a decrypted number":             {manifest: widget("a: 17"), sent: widget("a: 1234"), edited: widget("a: 4321"), lacksSecrets: true},
		"a field beside it":              {manifest: widget("a: 1"), edited: widget("a: 2"), lacksSecrets: true, want: ".spec.a was changed by script"},
		"a decrypted text from a parent": {manifest: widget("a: (sensitive)-01234567"), sent: widget("a: plain"), edited: widget("a: rotated")},
		"a value from a vault":           {manifest: widget("a: <path:db#a>"), sent: widget("a: filled"), edited: widget("a: rotated")},
		"a hidden value that the controller was given": {
			manifest: widget("a: ours"), shown: widget("a: placeholder"), edited: widget("a: other"), want: ".spec.a was changed by script",
		},
		"data that was applied as stringData": {
			manifest: secret("data: {a: YQ==}"), sent: secret("stringData: {a: a}"), stored: secret("data: {a: YQ==}"),
			edited: secret("data: {a: Yg==}"), want: ".data.a was changed by script",
		},
	} {
		t.Run(name, func(t *testing.T) {
			sent := cmp.Or(c.sent, c.manifest)
			o := &tracked{manifest: parse(t, c.manifest)}
			o.live = rewritten(t, applied(t, nil, parse(t, sent), "controller"), cmp.Or(c.stored, sent))
			o.baseline = drift.Witness(o.manifest.Object, parse(t, cmp.Or(c.shown, c.manifest)).Object, c.lacksSecrets, o.live)
			expectChanges(t, o.changes(t, nil), "")
			o.live = updated(t, o.live, c.edited, "script")
			expectChanges(t, o.changes(t, nil), c.want)
		})
	}
}

func TestWithSurplus(t *testing.T) {
	const source = "source: {path: a}"
	paths := []field.Path{field.Names("spec", "source"), field.Names("spec", "syncPolicy", "automated")}
	for name, c := range map[string]struct {
		manager, edited string
		rules           ignore.Rules
		want            string
	}{
		"a controller's addition":  {"updater", "source: {path: a, helm: {tag: b}}", nil, ".spec.source.helm was added by updater"},
		"a person's is named once": {"kubectl", "source: {path: a, helm: {tag: b}}", nil, ".spec.source.helm was added by kubectl"},
		"other changes stay":       {"updater", "source: {path: b}", nil, ".spec.source.path was changed by updater"},
		"outside the paths":        {"updater", source + ", info: a", nil, ""},
		"empty fields":             {"argocd", "source: {path: a, helm: {}, chart: ''}", nil, ""},
		"an empty automated":       {"argocd", source + ", syncPolicy: {automated: {}}", nil, ".spec.syncPolicy.automated was added by argocd"},
		"an ignored field":         {"updater", "source: {path: a, helm: {tag: b}}", ignore.Rules{{JSONPointers: []string{"/spec/source/helm"}}}, ""},
		"a trusted manager":        {"updater", "source: {path: a, helm: {tag: b}}", ignore.Rules{{ManagedFieldsManagers: []string{"updater"}}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			o := track(t, nil, widget(source), "")
			o.live = updated(t, o.live, widget(c.edited), c.manager)
			changes, err := drift.WithSurplus(o.changes(t, c.rules), paths, o.manifest.Object, o.live, c.rules)
			must(t, err)
			expectChanges(t, changes, c.want)
		})
	}
}

func TestHandFields(t *testing.T) {
	live := applied(t, nil, parse(t, widget("a: 1")), "taker")
	live = updated(t, live, widget("a: 1, b: 1"), "giver")
	live = updated(t, live, widget("a: 1, b: 1, c: 1"), "bystander")
	live = updated(t, live, widget("a: 1, b: 1, c: 1, d: 1"), "reporter/status")
	const apply, update = metav1.ManagedFieldsOperationApply, metav1.ManagedFieldsOperationUpdate
	for name, c := range map[string]struct {
		from      string
		operation metav1.ManagedFieldsOperationType
		want      string
	}{
		"into the taker's entry":     {"giver", apply, "bystander Update [.spec.c]; reporter Update [.spec.d]; taker Apply [.spec.a .spec.b]"},
		"into a new entry":           {"giver", update, "bystander Update [.spec.c]; reporter Update [.spec.d]; taker Apply [.spec.a]; taker Update [.spec.b]"},
		"no such manager":            {"stranger", apply, ""},
		"a subresource is not given": {"reporter", apply, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var entries []string
			for _, entry := range drift.HandFields(live, func(manager string) bool { return manager == c.from }, "taker", c.operation) {
				var fields field.Set
				must(t, json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields))
				entries = append(entries, fmt.Sprint(entry.Manager, " ", entry.Operation, " ", fields.Leaves()))
			}
			slices.Sort(entries)
			if got := strings.Join(entries, "; "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestOverlayShowsNoAddedValue(t *testing.T) {
	o := track(t, nil, container("image: a, workingDir: /a"), "")
	o.live = updated(t, o.live, container("image: b, args: [typed-by-hand], env: [{name: PASSWORD, value: typed-by-hand}]"), "kubectl-edit")
	shown := o.manifest.DeepCopy()
	drift.Overlay(shown.Object, o.changes(t, nil))
	want := parse(t, container("image: b, args: (added by hand), env: [{name: PASSWORD}]"))
	if got, want := object.Canonical(shown.Object), object.Canonical(want.Object); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
