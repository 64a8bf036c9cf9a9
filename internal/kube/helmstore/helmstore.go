// Package helmstore reads the history that Helm keeps of a release in a cluster. It writes only to take back
// the upgrade of a failed takeover.
package helmstore

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// Revision is one install, upgrade or rollback of a release.
type Revision struct {
	Number int `json:"version"`
	Info   struct {
		Status        string `json:"status"`
		FirstDeployed string `json:"first_deployed"`
	} `json:"info"`
	Chart struct {
		Metadata struct {
			Name    string `json:"name"`
			Version string `json:"version"`
		} `json:"metadata"`
		// Files are those beside the templates. Helm keeps none of a subchart's.
		Files []struct {
			Name string `json:"name"`
			Data []byte `json:"data"`
		} `json:"files"`
	} `json:"chart"`
	// Values are those that were laid over the chart's own.
	Values   map[string]any `json:"config"`
	Manifest string         `json:"manifest"`
	Hooks    []struct {
		Manifest string `json:"manifest"`
	} `json:"hooks"`
}

// IsDeployed reports whether Helm has applied all of the revision.
func (r Revision) IsDeployed() bool { return r.Info.Status == "deployed" }

// InstalledAt returns the Unix time of the release's install.
func (r Revision) InstalledAt() int64 {
	installed, _ := time.Parse(time.RFC3339, r.Info.FirstDeployed)
	return installed.Unix()
}

// Running returns the revisions of a release that may have objects in the cluster, the latest first: the deployed one,
// and those that have failed since. It returns none for a release that is not installed.
func Running(ctx context.Context, client *cluster.Client, namespace, name string) ([]Revision, error) {
	stored, err := list(ctx, client, namespace, name)
	if err != nil {
		return nil, fmt.Errorf("reading Helm's history of %s/%s: %w", namespace, name, err)
	}
	slices.SortFunc(stored, func(a, b unstructured.Unstructured) int { return numberOf(&b) - numberOf(&a) })
	var revisions []Revision
	for i := range stored {
		revision, err := decode(&stored[i])
		if err != nil {
			return nil, fmt.Errorf("%s is no Helm release: %w", object.IDOf(client.Name, &stored[i]), err)
		}
		if revision.Info.Status == "uninstalled" {
			break
		}
		revisions = append(revisions, revision)
		if revision.IsDeployed() {
			break
		}
	}
	return revisions, nil
}

// list looks where Helm's default driver stores revisions, and then where HELM_DRIVER=configmap does.
func list(ctx context.Context, client *cluster.Client, namespace, name string) ([]unstructured.Unstructured, error) {
	query := cluster.Query{
		Resource: cluster.Secrets, Namespace: namespace, Labels: "owner=helm,status!=superseded,name=" + name,
	}
	stored, _, err := client.List(ctx, query)
	if err != nil || len(stored) > 0 {
		return stored, err
	}
	query.Resource = cluster.ConfigMaps
	stored, _, err = client.List(ctx, query)
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	return stored, err
}

func numberOf(stored *unstructured.Unstructured) int {
	number, _ := strconv.Atoi(stored.GetLabels()["version"])
	return number
}

// decode reads gzipped JSON in base64, which a Secret encodes once more.
func decode(stored *unstructured.Unstructured) (revision Revision, err error) {
	var content io.Reader = bytes.NewBufferString(object.String(stored.Object, "data", "release"))
	if object.KindOf(stored) == object.Secret {
		content = base64.NewDecoder(base64.StdEncoding, content)
	}
	if content, err = gzip.NewReader(base64.NewDecoder(base64.StdEncoding, content)); err != nil {
		return revision, err
	}
	text, err := io.ReadAll(io.LimitReader(content, limit.ChartUnpacked))
	if err != nil {
		return revision, err
	}
	err = kubejson.Unmarshal(text, &revision)
	return revision, err
}
