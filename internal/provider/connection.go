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
	attributes["labels"] = optionalTextMap("The cluster's labels, by which a set's `clusters` generator selects it.")
	attributes["annotations"] = optionalTextMap("The cluster's annotations, which a set's template can read.")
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
		"proxy_url":                text("The URL of an HTTP or SOCKS5 proxy.", "KUBE_PROXY_URL"),
		"cluster_ca_certificate":   text("The PEM certificate of the cluster's authority.", "KUBE_CLUSTER_CA_CERT_DATA"),
		"token":                    secret("A bearer token to log in with.", "KUBE_TOKEN"),
		"username":                 text("The user for basic authentication.", "KUBE_USER"),
		"password":                 secret("The password for basic authentication.", "KUBE_PASSWORD"),
		"client_certificate":       text("A PEM client certificate to log in with.", "KUBE_CLIENT_CERT_DATA"),
		"client_key":               secret("The PEM key of the client certificate.", "KUBE_CLIENT_KEY_DATA"),
		"config_path":              text("A kubeconfig file.", "KUBE_CONFIG_PATH", conflictsWith("config_paths")),
		"config_context":           text("The kubeconfig context to use. Default: the current one.", "KUBE_CTX"),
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
			Optional: true,
			MarkdownDescription: "A credential plugin: a program that prints a token or a certificate, such as " +
				"`aws eks get-token`.",
			Attributes: map[string]schema.Attribute{
				"api_version": schema.StringAttribute{
					Required: true,
					MarkdownDescription: "The API version of the credentials that the program prints, such as " +
						"`client.authentication.k8s.io/v1beta1`.",
				},
				"command": schema.StringAttribute{
					Required: true, MarkdownDescription: "The name or the path of the credential plugin's program.",
				},
				"args": schema.ListAttribute{
					Optional: true, ElementType: types.StringType,
					MarkdownDescription: "The arguments of the credential plugin's program.",
				},
				"env": schema.MapAttribute{
					Optional: true, ElementType: types.StringType,
					MarkdownDescription: "Environment variables to add for the credential plugin's program.",
				},
			},
		},
	}
}
