package acceptance

import (
	"fmt"
	"net"
	"strconv"
	"strings"
	"testing"

	testcluster "github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster"
)

func withToken(cluster *testcluster.Cluster, host, token string) string {
	return fmt.Sprintf("{ host = %s, token = %q, cluster_ca_certificate = %q }", host, token, cluster.CACertificate)
}

// closedPort returns a loopback address that has just been free.
func (w *workspace) closedPort() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.must(err)
	w.must(listener.Close())
	return "https://" + listener.Addr().String()
}

func TestNoConnectionIsAnErrorThatSaysHowToSetOne(t *testing.T) {
	w := parallel(t)
	w.connection = "null"
	w.env = []string{"KUBECONFIG=" + home.Kubeconfig}
	w.configure(inline("test", "@NAME@", service))
	w.fails("plan", "no Kubernetes connection is configured", "config_path", "KUBE_CONFIG_PATH")
}

func TestWaysToConnect(t *testing.T) {
	t.Parallel()
	credential := `{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"` + home.Token + `"}}`
	for name, way := range map[string]struct {
		connection string
		env        []string
	}{
		"config_paths": {connection: fmt.Sprintf("{ config_paths = [%q] }", home.Kubeconfig)},
		"variables":    {connection: "{}", env: []string{"KUBE_HOST=" + home.Host, "KUBE_TOKEN=" + home.Token, "KUBE_INSECURE=true"}},
		"attributes beat a variable, and the host needs no scheme": {
			connection: withToken(home, strconv.Quote(strings.TrimPrefix(home.Host, "https://")), home.Token), env: []string{"KUBE_TOKEN=wrong"},
		},
		"exec": {connection: fmt.Sprintf(`{ host = %q, insecure = true, exec = { api_version = "client.authentication.k8s.io/v1", command = "sh", args = ["-c", "echo $ANSWER"], env = { ANSWER = %q } } }`,
			home.Host, credential)},
	} {
		t.Run(name, func(t *testing.T) {
			w := parallel(t)
			w.connection, w.env = way.connection, way.env
			w.configure(inline("test", "@NAME@", service))
			w.apply()
			w.has("service/web")
		})
	}
}

func TestClusterMadeInTheSameApply(t *testing.T) {
	w := parallel(t)
	w.connection = withToken(home, "terraform_data.cluster.output", home.Token)
	cluster := func(generation int) string {
		return fmt.Sprintf("resource \"terraform_data\" \"cluster\" {\ninput = %q\ntriggers_replace = %d\n}\n", home.Host, generation)
	}
	w.commit(files{"app/objects.yaml": configMap("settings", "one")})
	w.configure(cluster(1) + application())
	w.says(w.savePlan(), "rendered = (known after apply)", "The objects are not known until apply", "the provider's kubernetes")
	w.applyPlan()
	w.planIsEmpty()

	// The pins of an earlier plan must not decide what a later apply ships.
	w.commit(files{"app/objects.yaml": configMap("settings", "two")})
	w.configure(cluster(2) + application())
	w.apply()
	w.equal(w.get("configmap/settings", ".data.value"), "two")
	w.planIsEmpty()
}

func TestInputUnknownUntilApply(t *testing.T) {
	w := parallel(t)
	w.configure(fmt.Sprintf("resource \"terraform_data\" \"objects\" { input = %q }\n", service) + withSources("[{ objects = [terraform_data.objects.output] }]"))
	w.says(w.apply(), "The value of sources is not known yet")
	w.has("service/web")
	w.planIsEmpty()
}

func TestRefreshFailsUnlessTheServerSaysNotFound(t *testing.T) {
	w := parallel(t)
	w.deploy(service)
	before := w.read("terraform.tfstate")

	closed := w.closedPort()
	w.connection = withToken(home, strconv.Quote(closed), home.Token)
	w.configure(application())
	w.fails(applyNow, `application "@NAME@"`, "connection refused", "Check that the API server at "+closed)

	w.connection = withToken(home, strconv.Quote(home.Host), "expired")
	w.configure(application())
	w.fails(applyNow, "does not accept the credentials")

	w.connection = withToken(home, strconv.Quote(home.Host), home.UnprivilegedToken)
	w.configure(application())
	w.fails(applyNow, "reading the record", "forbidden")

	// The record is readable now, and the objects are not.
	w.kubectl("create role @NAME@ --namespace=gitops-system --verb=get --resource=secrets --resource-name=gitops.@NAME@")
	w.kubectl("create rolebinding @NAME@ --namespace=gitops-system --role=@NAME@ --user=" + testcluster.UnprivilegedUser)
	w.fails(applyNow, "listing services", "forbidden")

	w.equal(w.read("terraform.tfstate"), before)
	w.has("service/web")
}

func TestConnectionReachesAnotherCluster(t *testing.T) {
	w := parallel(t)
	other := secondCluster(t)
	const theSecret = "secret/cluster-far --namespace=@NAME@-control"
	w.connection = "null"
	w.commit(files{"app/objects.yaml": service})
	w.configure(application() + `resource "gitops_cluster" "far" {
		name              = "far"
		control_namespace = "@NAME@-control"
		server            = "https://far.invalid"
	}`)
	reachHome, reachOther := []string{"KUBE_CONFIG_PATH=" + home.Kubeconfig}, []string{"KUBE_CONFIG_PATH=" + other.Kubeconfig}
	w.env = reachHome
	w.apply()
	state := w.read("terraform.tfstate")
	w.commit(files{"app/more.yaml": configMap("more", "1")})
	w.savePlan()

	w.env = reachOther
	for _, command := range []string{applyNow, destroyNow + " -refresh=false"} {
		output, code := w.try(strings.Fields(command)...)
		w.equal(fmt.Sprint(code, strings.Count(output, "allow_cluster_change")), "1 2")
		w.says(output, `application "@NAME@"`, `gitops_cluster "far"`, home.Host, other.Host)
	}
	w.equal(w.read("terraform.tfstate"), state)
	w.fails("apply "+planFile, "it was applied to "+home.Host)
	w.on(other).lacks("service/web", "configmap/more", theSecret)

	w.write("terraform.tfstate", state)
	w.env = append(reachOther, "GITOPS_ALLOW_CLUSTER_CHANGE=true")
	w.says(w.apply(), "Plan: 2 to add, 0 to change, 0 to destroy", "The connection reaches another cluster")

	// The first cluster's state, pointed at the second, which has resources of those names.
	w.write("terraform.tfstate", state)
	w.says(w.destroy("-refresh=false"), "Nothing was deleted on either")
	w.has("service/web", theSecret)
	w.on(other).has("service/web", theSecret)
}
