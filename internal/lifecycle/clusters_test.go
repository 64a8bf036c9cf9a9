package lifecycle

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

func TestWhichHomeIsTheWrongCluster(t *testing.T) {
	const wrong = "allow_cluster_change"
	for _, test := range []struct {
		name     string
		was, now record.Home
		isThere  bool
		want     string
	}{
		{name: "the same", was: here, now: here},
		{name: "none in state", now: here},
		{name: "a new address", was: here, now: record.Home{Identity: here.Identity, Host: "proxy"}},
		{name: "made anew", was: here, now: record.Home{Identity: "3", Host: "HERE:443/"}},
		{name: "another", was: elsewhere, now: here, isThere: true, want: "elsewhere (cluster 2), and the provider now reaches here"},
		{name: "unidentified, with the resource", was: here, now: record.Home{Host: "proxy"}, isThere: true},
		{name: "unidentified, without the resource", was: here, now: record.Home{Host: "proxy"}, want: wrong},
		{name: "never identified", was: record.Home{Host: "here"}, now: record.Home{Host: "proxy"}, want: wrong},
	} {
		t.Run(test.name, func(t *testing.T) {
			checkError(t, checkSameHome(test.was, test.now, func() (bool, error) { return test.isThere, nil }), test.want)
		})
	}
}

func TestWhichDestinationIsTheWrongCluster(t *testing.T) {
	const wrong = "the destination edge now reaches"
	edge := record.Cluster{Identity: "1", Host: "edge"}
	for _, test := range []struct {
		name     string
		was, now record.Cluster
		isThere  bool
		want     string
	}{
		{name: "a new address", was: edge, now: record.Cluster{Identity: "1", Host: "proxy"}},
		{name: "made anew", was: edge, now: record.Cluster{Identity: "2", Host: "edge"}},
		{name: "unidentified, with the objects", was: edge, now: record.Cluster{Host: "proxy"}, isThere: true},
		{name: "unidentified, without them", was: edge, now: record.Cluster{Host: "core"}, want: wrong},
		{name: "no longer known", was: edge},
		{name: "another", was: edge, now: record.Cluster{Identity: "2", Host: "core"}, want: wrong},
		{name: "another than a record without addresses has", was: record.Cluster{Identity: "2"}, now: edge, want: wrong},
	} {
		t.Run(test.name, func(t *testing.T) {
			recorded, found := map[string]record.Cluster{"edge": test.was}, map[string]record.Cluster{"edge": test.now}
			isThere := func(string) (bool, error) { return test.isThere, nil }
			checkError(t, checkSameDestinations(recorded, found, isThere), test.want)
		})
	}
}
