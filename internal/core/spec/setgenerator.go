package spec

import "encoding/json"

// Generator makes rows of parameters. Exactly one of its kinds is set.
type Generator struct {
	List        *ListGenerator        `json:"list,omitempty"`
	Clusters    *ClustersGenerator    `json:"clusters,omitempty"`
	Git         *GitGenerator         `json:"git,omitempty"`
	Matrix      *MatrixGenerator      `json:"matrix,omitempty"`
	Merge       *MergeGenerator       `json:"merge,omitempty"`
	PullRequest *PullRequestGenerator `json:"pullRequest,omitempty"`
	SCMProvider *SCMProviderGenerator `json:"scmProvider,omitempty"`
	Plugin      *PluginGenerator      `json:"plugin,omitempty"`

	// ClusterDecisionResource is parsed only to be refused by name.
	ClusterDecisionResource json.RawMessage `json:"clusterDecisionResource,omitempty"`

	// Selector keeps the rows whose flattened parameters it matches.
	Selector Selector `json:"selector,omitzero"`
}

// Template returns the generator's own template, which lies over the set's.
func (g Generator) Template() SetTemplate {
	switch {
	case g.List != nil:
		return g.List.Template
	case g.Clusters != nil:
		return g.Clusters.Template
	case g.Git != nil:
		return g.Git.Template
	case g.Matrix != nil:
		return g.Matrix.Template
	case g.Merge != nil:
		return g.Merge.Template
	case g.PullRequest != nil:
		return g.PullRequest.Template
	case g.SCMProvider != nil:
		return g.SCMProvider.Template
	case g.Plugin != nil:
		return g.Plugin.Template
	}
	return nil
}

// ListGenerator states its rows itself.
type ListGenerator struct {
	Elements     []map[string]any `json:"elements,omitempty"`
	ElementsYAML string           `json:"elementsYaml,omitempty"`
	Template     SetTemplate      `json:"template,omitempty"`
}

// ClustersGenerator makes a row for each cluster, or with FlatList one for all.
type ClustersGenerator struct {
	Selector Selector          `json:"selector,omitzero"`
	FlatList bool              `json:"flatList,omitempty"`
	Values   map[string]string `json:"values,omitempty"`
	Template SetTemplate       `json:"template,omitempty"`
}

// GitGenerator makes rows from the directories of a repository or, if it names
// none, from the content of its files.
type GitGenerator struct {
	RepoURL             string            `json:"repoURL"`
	Revision            string            `json:"revision,omitempty"`
	Directories         []GitPattern      `json:"directories,omitempty"`
	Files               []GitPattern      `json:"files,omitempty"`
	PathParamPrefix     string            `json:"pathParamPrefix,omitempty"`
	RequeueAfterSeconds int64             `json:"requeueAfterSeconds,omitempty"`
	Values              map[string]string `json:"values,omitempty"`
	Template            SetTemplate       `json:"template,omitempty"`
}

// GitPattern includes or excludes paths. An exclusion wins, wherever it stands.
type GitPattern struct {
	Path    string `json:"path"`
	Exclude bool   `json:"exclude,omitempty"`
}

// MatrixGenerator pairs each row of one generator with each row of another.
type MatrixGenerator struct {
	Generators []Generator `json:"generators"`
	Template   SetTemplate `json:"template,omitempty"`
}

// MergeGenerator lays the rows of later generators over those of the first.
type MergeGenerator struct {
	Generators []Generator `json:"generators"`
	MergeKeys  []string    `json:"mergeKeys"`
	Template   SetTemplate `json:"template,omitempty"`
}
