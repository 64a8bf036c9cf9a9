// Package compatibility holds what earlier releases have stored and offered, and
// tests that this one still honours it.
//
// Each directory of testdata is a fixture: a configuration with its chart and git
// repository, and the state and cluster objects that a release made of them. A fixture
// is never edited. TestUpgrade in internal/test/acceptance says how to add one.
package compatibility

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/program"
)

// The files of a fixture that hold what its release has stored.
const (
	StateFile   = "state.json"
	ClusterFile = "cluster.json"
)

// Fixture is one directory of testdata. The names of its own namespaces start with its name.
type Fixture struct{ Name, Dir string }

// Cluster is the content of ClusterFile.
type Cluster struct {
	// Host, Identity and Commit were those of the run that wrote the fixture.
	Host     string `json:"host"`
	Identity string `json:"identity"`
	Commit   string `json:"commit"`
	// Objects include the records.
	Objects []*unstructured.Unstructured `json:"objects"`
}

// Fixtures lists the fixtures, of which there is at least one.
func Fixtures() ([]Fixture, error) {
	root, err := program.RepositoryRoot()
	if err != nil {
		return nil, err
	}
	configurations, err := fs.Glob(os.DirFS(root), "internal/test/compatibility/testdata/*/main.tf")
	if len(configurations) == 0 {
		return nil, errors.Join(errors.New("there are no fixtures"), err)
	}
	var fixtures []Fixture
	for _, configuration := range configurations {
		dir := filepath.Dir(filepath.Join(root, configuration))
		fixtures = append(fixtures, Fixture{Name: filepath.Base(dir), Dir: dir})
	}
	return fixtures, nil
}

// Files returns the contents of the files below a directory of the fixture, by their paths there.
func (f Fixture) Files(dir string) (map[string]string, error) {
	tree, files := os.DirFS(filepath.Join(f.Dir, dir)), map[string]string{}
	return files, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(tree, name)
		files[name] = string(content)
		return err
	})
}

// Read returns a file of the fixture.
func (f Fixture) Read(name string) ([]byte, error) { return os.ReadFile(filepath.Join(f.Dir, name)) }

// Cluster returns what the release has left in the cluster.
func (f Fixture) Cluster() (cluster Cluster, err error) {
	text, err := f.Read(ClusterFile)
	if err == nil {
		err = json.Unmarshal(text, &cluster)
	}
	return cluster, err
}
