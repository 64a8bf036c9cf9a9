package standin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"testing/fstest"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
)

const sourceManager = "source-controller"

// artifact is what a source has fetched. It stays until a later fetch succeeds.
type artifact struct {
	revision string
	files    fstest.MapFS
	// dir is where its chart or kustomization is.
	dir string
}

func isOCIHelmRepository(obj live) bool {
	return obj.GetKind() == helmRepositories.name && textAt(obj, "spec.type") == "oci"
}

// sourceNamed returns nil for a source that does not exist, and no files for one without an artifact.
func (f *flux) sourceNamed(ctx context.Context, ref reference) (live, artifact, error) {
	obj, err := f.get(ctx, kind{apiVersion: sourceAPI, name: ref.Kind}.named(f.namespace, ref.Name))
	if fieldAt(obj, revisionPath) == nil {
		return obj, artifact{}, err
	}
	stored, _ := f.artifacts.Load(obj.GetUID())
	found, _ := stored.(artifact)
	return obj, found, nil
}

// remotesOf logs in with a source's Secrets.
func (f *flux) remotesOf(ctx context.Context, obj live) (remotes, error) {
	credential := source.Credential{PlainHTTP: fieldAt(obj, "spec.insecure") == true}
	for _, path := range []string{"spec.secretRef.name", "spec.certSecretRef.name"} {
		if textAt(obj, path) == "" {
			continue
		}
		secret, err := f.all(secrets).Get(ctx, textAt(obj, path), metav1.GetOptions{})
		if err != nil {
			return remotes{}, err
		}
		for key, into := range map[string]*string{
			"username": &credential.Username, "password": &credential.Password, "ca.crt": &credential.CACertificate,
			"identity": &credential.SSHPrivateKey, "known_hosts": &credential.KnownHosts,
		} {
			*into = cmp.Or(spec.SecretValue(secret, key), *into)
		}
	}
	return remotes{f.site, func(string) source.Credential { return credential }}, nil
}

func (f *flux) fetching(
	fetch func(context.Context, remotes, live) (artifact, error),
) func(context.Context, *player) (time.Duration, error) {
	return func(ctx context.Context, p *player) (time.Duration, error) {
		var fetched artifact
		from, err := f.remotesOf(ctx, p.obj)
		if err == nil {
			fetched, err = fetch(ctx, from, p.obj)
		}
		if err != nil {
			return 0, errors.Join(err, p.playFailure(ctx, "unreachable", err))
		}
		f.store(p, fetched)
		p.Variables["url"] = textAt(p.obj, "spec.url")
		return 0, p.play(ctx, "fetched")
	}
}

func (f *flux) store(p *player, fetched artifact) {
	f.artifacts.Store(p.obj.GetUID(), fetched)
	p.Variables["revision"] = fetched.revision
	if fetched.revision != textAt(p.obj, revisionPath) {
		p.Facts["status.artifact"] = fields{
			"revision":       fetched.revision,
			"digest":         "sha256:" + object.Digest(fetched.files),
			"lastUpdateTime": metav1.Now(),
		}
	}
}

func fetchGit(ctx context.Context, from remotes, obj live) (artifact, error) {
	ref := decode[struct{ Branch, Tag, Name, Commit string }](fieldAt(obj, "spec.ref"))
	name := cmp.Or(ref.Name, ref.Tag, ref.Branch, "master")
	if ref.Commit != "" {
		name = ref.Branch
	}
	snapshot, err := from.Fetch(ctx, textAt(obj, "spec.url"), cmp.Or(ref.Commit, name))
	if err != nil {
		return artifact{}, err
	}
	files, err := copyOf(snapshot.FS)
	rules := textAt(obj, "spec.ignore")
	maps.DeleteFunc(files, func(name string, _ *fstest.MapFile) bool { return isIgnored(name, rules) })
	return artifact{revision: strings.TrimPrefix(name+"@sha1:"+snapshot.Revision, "@"), files: files}, err
}

// isIgnored reads rules as Flux does: the last one decides, even below a directory that is ignored.
func isIgnored(name, rules string) (ignored bool) {
	for _, rule := range strings.Split(rules, "\n") {
		pattern, isException := strings.CutPrefix(strings.TrimSuffix(rule, "/"), "!")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		if rule != "" && doublestar.MatchUnvalidated(strings.TrimPrefix(pattern, "/")+"{,/**}", name) {
			ignored = !isException
		}
	}
	return ignored
}

func fetchOCI(ctx context.Context, from remotes, obj live) (artifact, error) {
	ref := decode[struct{ Tag, Semver, Digest string }](fieldAt(obj, "spec.ref"))
	url := textAt(obj, "spec.url")
	pin, err := from.charts().ResolveArtifact(ctx, url, cmp.Or(ref.Digest, ref.Semver, ref.Tag))
	if err != nil {
		return artifact{}, err
	}
	opened, err := from.charts().OpenArtifact(ctx, url, pin)
	if err != nil {
		return artifact{}, err
	}
	fetched := artifact{revision: pin.Version + "@" + pin.Digest}
	if ref.Digest != "" {
		fetched.revision = pin.Digest
	}
	fetched.files, err = copyOf(opened)
	return fetched, err
}

func fetchIndex(ctx context.Context, from remotes, obj live) (artifact, error) {
	url := strings.TrimSuffix(textAt(obj, "spec.url"), "/") + "/index.yaml"
	index, err := from.download(ctx, url)
	revision := fmt.Sprintf("sha256:%x", sha256.Sum256(index))
	return artifact{revision: revision, files: fstest.MapFS{"index.yaml": {Data: index}}}, err
}

func copyOf(files fs.FS) (fstest.MapFS, error) {
	copied := fstest.MapFS{}
	return copied, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			copied[name] = &fstest.MapFile{}
			copied[name].Data, err = fs.ReadFile(files, name)
		}
		return err
	})
}
