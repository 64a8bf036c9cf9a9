// Package providerregistry serves a release's files on 127.0.0.1, by Terraform's provider
// registry protocol. Like the public registries, it learns all it says from those files.
package providerregistry

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
)

// Release is a directory with the files of one version of a provider.
type Release struct {
	Dir                      string
	Namespace, Type, Version string
}

func (r Release) fileName(suffix string) string {
	return "terraform-provider-" + r.Type + "_" + r.Version + "_" + suffix
}

// Server is a registry with one release.
type Server struct {
	// Source is the provider's address there.
	Source string
	// CACertificate verifies the server, in PEM.
	CACertificate string

	server *httptest.Server
}

type platform struct {
	OS   string `json:"os"`
	Arch string `json:"arch"`
}

type version struct {
	Version   string     `json:"version"`
	Protocols []string   `json:"protocols"`
	Platforms []platform `json:"platforms"`
}

type download struct {
	platform
	Protocols    []string               `json:"protocols"`
	Filename     string                 `json:"filename"`
	URL          string                 `json:"download_url"`
	Sum          string                 `json:"shasum"`
	SumsURL      string                 `json:"shasums_url"`
	SignatureURL string                 `json:"shasums_signature_url"`
	Keys         map[string][]publicKey `json:"signing_keys"`
}

// Start serves a release whose checksums signer has signed, and names registered as its publisher's key.
func Start(release Release, signer, registered *Key) (*Server, error) {
	sums, err := os.ReadFile(filepath.Join(release.Dir, release.fileName("SHA256SUMS")))
	if err != nil {
		return nil, err
	}
	protocols, err := protocolsOf(release)
	if err != nil {
		return nil, err
	}
	signature, err := signer.sign(sums)
	if err != nil {
		return nil, err
	}
	key, err := registered.public()
	if err != nil {
		return nil, err
	}

	routes := http.NewServeMux()
	answer := func(path string, body any) {
		routes.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(body)
		})
	}
	base, sumsURL := "/v1/providers/"+release.Namespace+"/"+release.Type, "/files/"+release.fileName("SHA256SUMS")
	listed := version{Version: release.Version, Protocols: protocols}
	for line := range strings.Lines(string(sums)) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if target, isArchive := strings.CutSuffix(strings.TrimPrefix(name, release.fileName("")), ".zip"); isArchive {
			system, arch, _ := strings.Cut(target, "_")
			listed.Platforms = append(listed.Platforms, platform{system, arch})
			answer(base+"/"+release.Version+"/download/"+system+"/"+arch, download{
				platform: platform{system, arch}, Protocols: protocols, Filename: name, URL: "/files/" + name, Sum: sum,
				SumsURL:      sumsURL,
				SignatureURL: sumsURL + ".sig",
				Keys:         map[string][]publicKey{"gpg_public_keys": {key}},
			})
		}
	}
	answer("/.well-known/terraform.json", map[string]string{"providers.v1": "/v1/providers/"})
	answer(base+"/versions", map[string][]version{"versions": {listed}})
	routes.Handle("GET /files/", http.StripPrefix("/files/", http.FileServer(http.Dir(release.Dir))))
	routes.HandleFunc("GET "+sumsURL+".sig", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(signature) })

	server := httptest.NewTLSServer(routes)
	return &Server{
		Source:        server.Listener.Addr().String() + "/" + release.Namespace + "/" + release.Type,
		CACertificate: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})),
		server:        server,
	}, nil
}

// Stop closes the port and its connections.
func (s *Server) Stop() { s.server.Close() }

func protocolsOf(release Release) ([]string, error) {
	text, err := os.ReadFile(filepath.Join(release.Dir, release.fileName("manifest.json")))
	if err != nil {
		return nil, err
	}
	var manifest struct {
		Version  int
		Metadata struct {
			Protocols []string `json:"protocol_versions"`
		}
	}
	if err := json.Unmarshal(text, &manifest); err != nil {
		return nil, fmt.Errorf("reading the manifest: %w", err)
	}
	if manifest.Version != 1 || len(manifest.Metadata.Protocols) == 0 {
		return nil, fmt.Errorf("the manifest needs version 1 and protocol_versions: %s", text)
	}
	return manifest.Metadata.Protocols, nil
}
