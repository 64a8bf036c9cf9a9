package provider

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// notesDir returns where a plan may leave notes for its apply: in Terraform's data directory, which goes with a
// saved plan, and apart for each workspace. Terraform starts a provider in its working directory.
func notesDir() string {
	dataDir := cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform")
	// The file is missing until a workspace is selected.
	selected, _ := os.ReadFile(filepath.Join(dataDir, "environment"))
	workspace := cmp.Or(os.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default")
	return filepath.Join(dataDir, "gitops", url.PathEscape(workspace))
}
