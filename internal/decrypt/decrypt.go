// Package decrypt decrypts SOPS files with the keys that the sops program would find.
//
// It is the one package that imports the SOPS library, which brings the SDKs of four clouds. Only main imports it,
// so that no other package's build or tests have to link those.
package decrypt

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	library "github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/aes"
	"github.com/getsops/sops/v3/config"
	"github.com/getsops/sops/v3/logging"
	"github.com/getsops/sops/v3/stores/dotenv"
	"github.com/getsops/sops/v3/stores/ini"
	"github.com/getsops/sops/v3/stores/json"
	"github.com/getsops/sops/v3/stores/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const checkHint = "Check the file with `sops decrypt`, and change it only with `sops edit`."

// The library's own errors can quote a decrypted value, so these take their place.
var (
	errMalformed = hint.With(errors.New("SOPS cannot read the file, or its sops metadata"), checkHint)
	errEdited    = hint.With(errors.New("SOPS finds that the file was changed after it was encrypted"), checkHint)
)

// silence drops the library's log, which has parts of the files.
var silence = sync.OnceFunc(func() {
	for _, logger := range logging.Loggers {
		logger.SetOutput(io.Discard)
	}
})

// New returns a Decrypter that is safe for concurrent use. It keeps the data keys that it has found in memory.
func New() sops.Decrypter {
	keys := &dataKeys{found: map[string][]byte{}}
	return func(ctx context.Context, data []byte, format sops.Format) ([]byte, error) {
		silence()
		store := storeOf(format)
		tree, err := store.LoadEncryptedFile(data)
		if err != nil {
			return nil, errMalformed
		}
		key, err := keys.of(ctx, tree.Metadata)
		if err != nil {
			return nil, err
		}
		if !decryptsWhole(tree, key) {
			return nil, errEdited
		}
		plaintext, err := store.EmitPlainFile(tree.Branches)
		if err != nil {
			return nil, errMalformed
		}
		return plaintext, nil
	}
}

// decryptsWhole decrypts a tree in place, and reports whether its MAC holds.
func decryptsWhole(tree library.Tree, key []byte) bool {
	cipher := aes.NewCipher()
	for _, branch := range tree.Branches {
		markComments(branch)
	}
	computed, err := tree.Decrypt(key, cipher)
	if err != nil {
		return false
	}
	metadata := tree.Metadata
	stated, err := cipher.Decrypt(metadata.MessageAuthenticationCode, key, metadata.LastModified.Format(time.RFC3339))
	return err == nil && stated == computed
}

// markComments makes comments again of the items that SOPS has made of the comments in a list.
// Version 3.13.2 of the library would count those to the MAC, and so refuse the file.
func markComments(value any) {
	switch value := value.(type) {
	case library.TreeBranch:
		for _, item := range value {
			markComments(item.Value)
		}
	case []any:
		for i, item := range value {
			if sops.IsComment(item) {
				value[i] = library.Comment{Value: item.(string)}
			}
			markComments(item)
		}
	}
}

func storeOf(format sops.Format) library.Store {
	defaults := config.NewStoresConfig()
	switch format {
	case sops.JSON:
		return json.NewStore(&defaults.JSON)
	case sops.Dotenv:
		return dotenv.NewStore(&defaults.Dotenv)
	case sops.INI:
		return ini.NewStore(&defaults.INI)
	case sops.Binary:
		return json.NewBinaryStore(&defaults.JSONBinary)
	}
	return yaml.NewStore(&defaults.YAML)
}
