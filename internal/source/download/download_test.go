package download

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/chart"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// These addresses are only judged. Nothing dials them.
func TestPublicAddresses(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "1.2.3.4 172.32.0.1 100.128.0.1 2a00:1::1 ::ffff:1.2.3.4 64:ff9b::102:304",
		false: "127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 192.0.0.1 " +
			"198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 " +
			"::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1 2001:db8::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := web.IsPublic(netip.MustParseAddr(address)); got != want {
				t.Errorf("IsPublic(%s) = %t", address, got)
			}
		}
	}
}

func TestPrefixes(t *testing.T) {
	prefix, err := ParsePrefix("http://files.test/open/")
	if err != nil {
		t.Fatal(err)
	}
	for target, want := range map[string]bool{
		"http://files.test/open/a.yaml": true, "http://FILES.test:80/open/a/b?c=d": true,
		"http://files.test/opener": false, "https://files.test/open/a": false, "http://files.test:81/open/a": false,
		"http://files.test.other/open/a": false, "http://files.test@other.test/open/a": false,
		"http://files.test/open/../a": false, "http://files.test/open/%2e%2e/a": false, "http://files.test/open/..;/a": false,
		"http://files.test/open/%252e%252e/a": false, "http://files.test/open/a%5c..%5c..": false,
	} {
		if parsed, _ := url.Parse(target); covers(prefix, parsed) != want {
			t.Errorf("%s: covered is %t", target, !want)
		}
	}
}

// server counts its connections, and answers with a text that differs each time.
type server struct {
	*httptest.Server
	connections, answers atomic.Int32
}

func serve(t *testing.T, start func(*httptest.Server)) *server {
	s := &server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "":
			t.Error("a request has a login")
		case r.URL.Query().Has("to"):
			http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
		case r.URL.Path == "/missing":
			http.Error(w, "hunter2", http.StatusNotFound)
		case r.URL.Path == "/large":
			_, _ = w.Write(make([]byte, limit.FileSize+1))
		default:
			_, _ = fmt.Fprint(w, "answer ", s.answers.Add(1))
		}
	}))
	s.Config.ConnState = func(net.Conn, http.ConnState) { s.connections.Add(1) }
	start(s.Server)
	t.Cleanup(s.Close)
	return s
}

func newStore(dir string, repositories ...source.Credential) *Store {
	return NewStore(chart.NewStore(chart.Options{CacheDir: dir}), repositories)
}

func TestWhatIsFetched(t *testing.T) {
	open, closed := serve(t, (*httptest.Server).Start), serve(t, (*httptest.Server).Start)
	trusted, private := serve(t, (*httptest.Server).StartTLS), serve(t, (*httptest.Server).StartTLS)
	store := newStore(t.TempDir(), source.Credential{URL: open.URL}, source.Credential{URL: trusted.URL, Insecure: true},
		source.Credential{URL: closed.URL, Password: "hunter2"})
	withLogin := strings.Replace(open.URL, "://", "://user:hunter2@", 1)
	for name, c := range map[string]struct {
		url, err      string
		isUnavailable bool
	}{
		"an open prefix":               {url: open.URL + "/a"},
		"an open prefix with TLS":      {url: trusted.URL + "/a"},
		"a redirect that has a login":  {url: open.URL + "/a?to=" + withLogin + "/b"},
		"an entry that has a login":    {url: closed.URL + "/a?hunter2", err: "not an https URL", isUnavailable: true},
		"a private address":            {url: private.URL + "/a", err: "not public", isUnavailable: true},
		"a redirect to http":           {url: open.URL + "/a?to=" + closed.URL, err: "which redirects to " + closed.URL, isUnavailable: true},
		"a redirect to a private host": {url: open.URL + "/a?to=" + private.URL, err: "not public", isUnavailable: true},
		"a login":                      {url: withLogin + "/a", err: "has a login"},
		"another scheme":               {url: "file:///a", err: "not an http or https URL"},
		"a missing file":               {url: open.URL + "/missing", err: "404"},
		"a large file":                 {url: open.URL + "/large", err: "which is the limit"},
	} {
		_, err := store.Resolve(t.Context(), c.url)
		message := fmt.Sprint(err)
		if (err == nil) != (c.err == "") || !strings.Contains(message, c.err) || strings.Contains(message, "hunter2") {
			t.Errorf("%s: got %v, want %q", name, err, c.err)
		}
		if gap.IsUnavailable(err) != c.isUnavailable {
			t.Errorf("%s: unavailable is %t", name, !c.isUnavailable)
		}
	}
	if closed.connections.Load()+private.connections.Load() > 0 {
		t.Error("a server that is not open was dialled")
	}
}

func TestADigestPinsTheContent(t *testing.T) {
	s, cache := serve(t, (*httptest.Server).Start), t.TempDir()
	entry, file := source.Credential{URL: s.URL}, s.URL+"/a"
	planning := newStore(cache, entry)
	digest, err := planning.Resolve(t.Context(), file)
	if again, _ := planning.Resolve(t.Context(), file); err != nil || again != digest {
		t.Fatalf("one run has %s and %s: %v", digest, again, err)
	}
	if content, err := newStore(cache, entry).Read(t.Context(), file, digest); string(content) != "answer 1" {
		t.Errorf("with the cache: %q, %v", content, err)
	}
	if _, err := newStore(t.TempDir(), entry).Read(t.Context(), file, digest); !strings.Contains(fmt.Sprint(err), "has changed since the plan") {
		t.Errorf("without the cache: %v", err)
	}
}
