package spec

// Plugin asks for a config management plugin. Without a name, a plugin has to discover the source.
type Plugin struct {
	Name       string            `json:"name,omitempty"`
	Env        []PluginVariable  `json:"env,omitempty"`
	Parameters []PluginParameter `json:"parameters,omitempty"`
}

// PluginVariable reaches the plugin as ARGOCD_ENV_<name>.
type PluginVariable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// PluginParameter reaches the plugin as JSON, with its fields in this order, and as PARAM_<NAME>.
type PluginParameter struct {
	Array  []string          `json:"array,omitzero"`
	Map    map[string]string `json:"map,omitzero"`
	Name   string            `json:"name"`
	String *string           `json:"string,omitempty"`
}

// PluginGenerator takes its rows from a service.
type PluginGenerator struct {
	// ConfigMapRef names the ConfigMap that has the service's URL and token.
	ConfigMapRef struct {
		Name string `json:"name"`
	} `json:"configMapRef"`
	Input struct {
		Parameters map[string]any `json:"parameters,omitempty"`
	} `json:"input,omitzero"`
	RequeueAfterSeconds int64             `json:"requeueAfterSeconds,omitempty"`
	Values              map[string]string `json:"values,omitempty"`
	Template            SetTemplate       `json:"template,omitempty"`
}
