package testcluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/program"
)

func etcdURL(port int) string { return fmt.Sprintf("http://127.0.0.1:%d", port) }

func (c *Cluster) runEtcd(ctx context.Context, chosen ports) error {
	dataDir := c.path("etcd-data")
	if err := os.RemoveAll(dataDir); err != nil {
		return err
	}
	member, client, peer := rand.Text(), etcdURL(chosen.etcdClient), etcdURL(chosen.etcdPeer)
	err := c.run("etcd",
		"--name="+member,
		"--data-dir="+dataDir,
		"--listen-client-urls="+client,
		"--advertise-client-urls="+client,
		"--listen-peer-urls="+peer,
		"--initial-advertise-peer-urls="+peer,
		"--initial-cluster="+member+"="+peer,
		"--unsafe-no-fsync",
		"--backend-batch-interval=5s", // no data has to survive a crash
		// A lone member still sits out an election before it serves. Quicker heartbeats would cost CPU time for ever.
		"--heartbeat-interval=100",
		"--election-timeout=500",
	)
	if err != nil {
		return err
	}
	return c.await(ctx, "etcd", func(ctx context.Context) error { return checkEtcdMember(ctx, client, member) })
}

// checkEtcdMember asks for the name, because another cluster's etcd may have won the port.
func checkEtcdMember(ctx context.Context, url, member string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url+"/v3/cluster/member/list",
		strings.NewReader("{}"))
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	members, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if !strings.Contains(string(members), member) {
		return fmt.Errorf("member %s is not in %s", member, members)
	}
	return nil
}

// etcdReportsWatchProgress tells whether the API server can stream lists from this etcd.
func (c *Cluster) etcdReportsWatchProgress(ctx context.Context) (bool, error) {
	version, err := program.Version(ctx, c.programs["etcd"], "--version")
	if err != nil {
		return false, err
	}
	return !version.LessThan(semver.MustParse("3.5.13")), nil
}
