package decrypt

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"filippo.io/age"
	library "github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/aes"
	sopsage "github.com/getsops/sops/v3/age"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sopsfile"
)

// useOnly leaves the library no key but one.
func useOnly(t *testing.T, identity string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SOPS_") || strings.HasPrefix(name, "VAULT_") {
			t.Setenv(name, "")
			_ = os.Unsetenv(name)
		}
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("SOPS_AGE_KEY", identity)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// encrypted does what `sops encrypt` does.
func encrypted(format sops.Format, plaintext string, recipient *age.X25519Recipient) []byte {
	store, cipher := storeOf(format), aes.NewCipher()
	tree := library.Tree{Branches: must(store.LoadPlainFile([]byte(plaintext))), Metadata: library.Metadata{
		KeyGroups:    []library.KeyGroup{{must(sopsage.MasterKeyFromRecipient(recipient.String()))}},
		LastModified: time.Now().UTC(), Version: "3.13.2", UnencryptedSuffix: library.DefaultUnencryptedSuffix,
	}}
	key, _ := tree.GenerateDataKey()
	mac := must(tree.Encrypt(key, cipher))
	tree.Metadata.MessageAuthenticationCode = must(cipher.Encrypt(mac, key, tree.Metadata.LastModified.Format(time.RFC3339)))
	return must(store.EmitEncryptedFile(tree))
}

// Package sops reads these files without the library, so this also holds its placeholders to the real layout.
func TestOpensWhatTheLibraryEncrypts(t *testing.T) {
	identity := must(age.GenerateX25519Identity())
	useOnly(t, identity.String())
	tag := regexp.MustCompile(`\(sensitive\)-[0-9a-f]{8}`)
	for format, c := range map[sops.Format]struct{ plaintext, shown string }{
		sops.YAML: {
			"# why\na: hunter2\nup: true\ndown: false\nlist:\n    # first\n    - hunter2\nempty: \"\"\n---\nb_unencrypted: plain\n",
			"a: ? down: false empty: \"\" list: - ? up: true --- b_unencrypted: plain",
		},
		sops.JSON:   {"{\n\t\"a\": \"hunter2\",\n\t\"up\": true\n}\n", `{"a":"?","up":true}`},
		sops.Dotenv: {"A=hunter2\nB=\n", "A=? B="},
		sops.INI:    {"[db]\npassword = hunter2\n", "[db] password = ?"},
		sops.Binary: {"hunter2\x00\xff", "?"},
	} {
		t.Run(string(format), func(t *testing.T) {
			name, data := "secrets."+string(format), encrypted(format, c.plaintext, identity.Recipient())
			var noted []string
			settings := sops.Settings{Decrypt: New(), Note: func(secrets []string) { noted = append(noted, secrets...) }}
			opener := sops.NewOpener(t.Context(), settings)
			if got, err := opener.Open(sops.SecretInput, name, data); err != nil || string(got) != c.plaintext {
				t.Errorf("with the key: %q, %v", got, err)
			}
			if !strings.Contains(strings.Join(noted, " "), "hunter2") {
				t.Errorf("noted %q", noted)
			}
			shown := must(opener.WithoutKey().Open(sops.SecretInput, name, data))
			if got := strings.Join(strings.Fields(tag.ReplaceAllString(string(shown), "?")), " "); got != c.shown {
				t.Errorf("without the key: %s", got)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	key := sopsfile.NewKey()
	file := key.YAML("^data$", "name: db\ndata:\n  password: hunter2\n  port: 5432\n  up: true")
	var requests atomic.Int64
	vault := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		http.Error(w, "sealed", http.StatusForbidden)
	}))
	defer vault.Close()
	inVault := strings.Replace(file, "sops:\n", "sops:\n  hc_vault: [{vault_address: '"+vault.URL+
		"', engine_path: sops, key_name: k, created_at: '2026-01-01T00:00:00Z', enc: x}]\n", 1)
	inAzure := strings.Replace(file, "sops:\n", "sops:\n  azure_kv: [{vault_url: '"+vault.URL+
		"', name: k, version: v, created_at: '2026-01-01T00:00:00Z', enc: eA}]\n", 1)
	other := sopsfile.NewKey().Identity()
	for name, c := range map[string]struct {
		file, identity, vaultAddress, says string
		asksVault                          bool
	}{
		"a sound file":           {file: file, identity: key.Identity()},
		"another key":            {file: file, identity: other, says: "SOPS has no key for the file"},
		"an edited plain value":  {file: strings.Replace(file, "name: db", "name: mine", 1), identity: key.Identity(), says: "was changed"},
		"an edited type":         {file: strings.Replace(file, "type:str", "type:int", 1), identity: key.Identity(), says: "was changed"},
		"no recipients":          {file: "a: b\nsops: {mac: x}", identity: key.Identity(), says: "cannot read the file"},
		"age before a Vault":     {file: inVault, identity: key.Identity(), vaultAddress: vault.URL},
		"a Vault of its own":     {file: inVault, identity: other, says: "is not VAULT_ADDR"},
		"a Key Vault of its own": {file: inAzure, identity: other, says: "is not an Azure Key Vault"},
		"the Vault of the user":  {file: inVault, identity: other, vaultAddress: vault.URL + "/", says: "sealed", asksVault: true},
	} {
		t.Run(name, func(t *testing.T) {
			useOnly(t, c.identity)
			t.Setenv("VAULT_ADDR", c.vaultAddress)
			requests.Store(0)
			plaintext, err := New()(t.Context(), []byte(c.file), sops.YAML)
			switch said := fmt.Sprint(err); {
			case (requests.Load() > 0) != c.asksVault:
				t.Errorf("the Vault got %d requests", requests.Load())
			case c.says == "":
				if err != nil || !strings.Contains(string(plaintext), "password: hunter2") {
					t.Errorf("got %q, %v", plaintext, err)
				}
			case !strings.Contains(said, c.says), strings.Contains(said, "hunter2"), hint.Of(err) == "":
				t.Errorf("got %s", said)
			}
		})
	}
}
