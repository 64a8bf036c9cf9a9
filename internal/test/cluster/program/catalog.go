package program

// entry says where a program comes from.
type entry struct {
	// minimum is the oldest version that will do from PATH; versionArgs make the program print its own.
	minimum     string
	versionArgs []string
	// installers are tried in order.
	installers []installer
}

var kubernetesServer = condaPackage{"kubernetes-server", "1.34.3"}

var catalog = map[string]entry{
	"terraform": {"1.14.0", []string{"version"}, []installer{
		condaPackage{"terraform", "1.15.5"},
		terraformRelease{"1.15.5"},
	}},
	"tofu": {"1.11.0", []string{"version"}, []installer{
		condaPackage{"opentofu", "1.11.5"},
		goModule{
			path: "github.com/opentofu/opentofu", version: "v1.11.5", program: "tofu",
			ldflags: "-X github.com/opentofu/opentofu/version.dev=no",
		},
	}},
	"golangci-lint": {"2.12.2", []string{"--version"}, []installer{
		condaPackage{"golangci-lint", "2.12.2"},
		goModule{path: "github.com/golangci/golangci-lint/v2", version: "v2.12.2", program: "golangci-lint"},
	}},
	"actionlint": {"1.7.0", []string{"-version"}, []installer{
		condaPackage{"actionlint", "1.7.12"},
		goModule{path: "github.com/rhysd/actionlint", version: "v1.7.12", program: "actionlint"},
	}},
	"helm": {"3.19.0", []string{"version"}, []installer{
		condaPackage{"kubernetes-helm", "3.19.0"},
		goModule{
			path: "helm.sh/helm/v3", version: "v3.19.0", program: "helm",
			ldflags: "-X helm.sh/helm/v3/internal/version.version=v3.19.0",
		},
	}},
	"helm4": {"4.2.0", []string{"version"}, []installer{
		condaPackage{"kubernetes-helm", "4.2.0"},
		goModule{
			path: "helm.sh/helm/v4", version: "v4.2.0", program: "helm",
			ldflags: "-X helm.sh/helm/v4/internal/version.version=v4.2.0",
		},
	}},
	"etcd": {"3.4.16", []string{"--version"}, []installer{
		condaPackage{"etcd", "3.4.16"},
		goTool{moduleDir: controlPlaneDir, pkg: "go.etcd.io/etcd/server/v3", program: "etcd"},
	}},
	"kube-apiserver": {
		"1.34.0", []string{"--version"}, []installer{kubernetesServer, kubernetesTool("kube-apiserver")},
	},
	"kube-controller-manager": {
		"1.34.0", []string{"--version"}, []installer{kubernetesServer, kubernetesTool("kube-controller-manager")},
	},
	"kube-scheduler": {
		"1.34.0", []string{"--version"}, []installer{kubernetesServer, kubernetesTool("kube-scheduler")},
	},
	"kubectl": {"1.33.0", []string{"version", "--client"}, []installer{
		condaPackage{"kubernetes-client", "1.34.3"},
		kubernetesTool("kubectl"),
	}},
	"kwok": {"0.8.0", []string{"--version"}, []installer{
		goTool{moduleDir: toolsDir, pkg: "sigs.k8s.io/kwok/cmd/kwok", program: "kwok"},
	}},
	"tfplugindocs": {"0.25.0", []string{"--version"}, []installer{
		goTool{
			moduleDir: toolsDir,
			pkg:       "github.com/hashicorp/terraform-plugin-docs/cmd/tfplugindocs",
			program:   "tfplugindocs",
		},
	}},
}

// majorVersions are the entries that stand for one major version of a program, with the program's own name.
var majorVersions = map[string]string{"helm": "helm", "helm4": "helm"}

// providers are HashiCorp's, which users move in from, with their versions.
var providers = map[string]string{"helm": "3.1.2", "kubernetes": "3.1.0"}

// The control plane has a module of its own, because kwok needs older Kubernetes libraries.
const (
	toolsDir        = "internal/tools/pinned"
	controlPlaneDir = "internal/tools/controlplane"
)

// kubernetesTool stamps the version that controlPlaneDir requires. Without it
// the server calls itself v0.0.0, which fails every chart's kubeVersion.
func kubernetesTool(name string) goTool {
	const stamp = " -X k8s.io/component-base/version."
	return goTool{
		moduleDir: controlPlaneDir,
		pkg:       "k8s.io/kubernetes/cmd/" + name,
		program:   name,
		ldflags:   stamp + "gitVersion=v1.37.2" + stamp + "gitMajor=1" + stamp + "gitMinor=37",
	}
}
