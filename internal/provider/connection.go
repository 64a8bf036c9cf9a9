package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

type memberModel struct {
	connectionModel
	Labels      map[string]string `tfsdk:"labels"`
	Annotations map[string]string `tfsdk:"annotations"`
}

func memberAttributes() map[string]schema.Attribute {
	attributes := connectionAttributes(func(string) string { return "" })
	attributes["labels"] = optionalTextMap("Labels for the clusters generator.")
	attributes["annotations"] = optionalTextMap("Annotations for the clusters generator.")
	return attributes
}

type connectionModel struct {
	Host                  string     `tfsdk:"host"`
	TLSServerName         string     `tfsdk:"tls_server_name"`
	ProxyURL              string     `tfsdk:"proxy_url"`
	Insecure              *bool      `tfsdk:"insecure"`
	ClusterCACertificate  string     `tfsdk:"cluster_ca_certificate"`
	Token                 string     `tfsdk:"token"`
	Username              string     `tfsdk:"username"`
	Password              string     `tfsdk:"password"`
	ClientCertificate     string     `tfsdk:"client_certificate"`
	ClientKey             string     `tfsdk:"client_key"`
	Exec                  *execModel `tfsdk:"exec"`
	ConfigPath            string     `tfsdk:"config_path"`
	ConfigPaths           []string   `tfsdk:"config_paths"`
	ConfigContext         string     `tfsdk:"config_context"`
	ConfigContextAuthInfo string     `tfsdk:"config_context_auth_info"`
	ConfigContextCluster  string     `tfsdk:"config_context_cluster"`
}

type execModel struct {
	APIVersion string            `tfsdk:"api_version"`
	Command    string            `tfsdk:"command"`
	Args       []string          `tfsdk:"args"`
	Env        map[string]string `tfsdk:"env"`
}

func (m connectionModel) connection() cluster.Connection {
	connection := cluster.Connection{
		Host:              m.Host,
		TLSServerName:     m.TLSServerName,
		ProxyURL:          m.ProxyURL,
		Insecure:          m.Insecure,
		CACertificate:     m.ClusterCACertificate,
		Token:             m.Token,
		Username:          m.Username,
		Password:          m.Password,
		ClientCertificate: m.ClientCertificate,
		ClientKey:         m.ClientKey,
		Exec:              (*cluster.Exec)(m.Exec),
		ConfigPaths:       m.ConfigPaths,
		Context:           m.ConfigContext,
		ContextAuthInfo:   m.ConfigContextAuthInfo,
		ContextCluster:    m.ConfigContextCluster,
	}
	if m.ConfigPath != "" {
		connection.ConfigPaths = []string{m.ConfigPath}
	}
	return connection
}

// connectionAttributes returns the attributes of a connection. mention returns the words about an attribute's
// environment variable.
func connectionAttributes(mention func(variable string) string) map[string]schema.Attribute {
	text := func(description, variable string, validators ...validator.String) schema.StringAttribute {
		return schema.StringAttribute{
			Optional: true, MarkdownDescription: description + mention(variable), Validators: validators,
		}
	}
	secret := func(description, variable string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description + mention(variable)}
	}
	return map[string]schema.Attribute{
		"host":                     text("The URL of the API server.", "KUBE_HOST"),
		"tls_server_name":          text("The name to expect in the server's certificate.", "KUBE_TLS_SERVER_NAME"),
		"proxy_url":                text("An HTTP or SOCKS5 proxy.", "KUBE_PROXY_URL"),
		"cluster_ca_certificate":   text("The PEM certificate of the cluster's authority.", "KUBE_CLUSTER_CA_CERT_DATA"),
		"token":                    secret("A bearer token.", "KUBE_TOKEN"),
		"username":                 text("The user for basic authentication.", "KUBE_USER"),
		"password":                 secret("The password for basic authentication.", "KUBE_PASSWORD"),
		"client_certificate":       text("A PEM client certificate.", "KUBE_CLIENT_CERT_DATA"),
		"client_key":               secret("The PEM key of the client certificate.", "KUBE_CLIENT_KEY_DATA"),
		"config_path":              text("A kubeconfig file.", "KUBE_CONFIG_PATH", conflictsWith("config_paths")),
		"config_context":           text("The kubeconfig's context. Default: its current one.", "KUBE_CTX"),
		"config_context_auth_info": text("The kubeconfig's user, in place of the context's.", "KUBE_CTX_AUTH_INFO"),
		"config_context_cluster":   text("The kubeconfig's cluster, in place of the context's.", "KUBE_CTX_CLUSTER"),
		"config_paths": schema.ListAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "Kubeconfig files to merge. All must exist." + mention("KUBE_CONFIG_PATHS"),
		},
		"insecure": schema.BoolAttribute{
			Optional:            true,
			MarkdownDescription: "Do not check the server's certificate. Default: `false`." + mention("KUBE_INSECURE"),
		},
		"exec": schema.SingleNestedAttribute{
			Optional: true, MarkdownDescription: "A program that prints credentials.",
			Attributes: map[string]schema.Attribute{
				"api_version": schema.StringAttribute{
					Required: true,
					MarkdownDescription: "The version of the credentials that it prints, " +
						"such as `client.authentication.k8s.io/v1beta1`.",
				},
				"command": schema.StringAttribute{Required: true, MarkdownDescription: "The program."},
				"args": schema.ListAttribute{
					Optional: true, ElementType: types.StringType, MarkdownDescription: "Its arguments.",
				},
				"env": schema.MapAttribute{
					Optional: true, ElementType: types.StringType, MarkdownDescription: "Variables to add to its environment.",
				},
			},
		},
	}
}
