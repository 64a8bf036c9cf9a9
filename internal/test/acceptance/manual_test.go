package acceptance

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestGettingStarted(t *testing.T) {
	const page = "templates/guides/getting-started.md"
	w := parallel(t)
	w.name = "hello"
	manifest := codeBlocks(t, page, "yaml")[0]
	w.write("app/web.yaml", manifest)
	w.write("main.tf", strings.Replace(codeBlocks(t, page, "hcl")[0], "~/.kube/config", home.Kubeconfig, 1))
	w.says(w.apply(), "hello: Deployment.apps hello/web")
	w.write("app/web.yaml", strings.Replace(manifest, "1.27", "1.28", 1))
	w.says(w.apply(), codeBlocks(t, page, "text")[0])
	w.kubectl("scale deployment/web --replicas=3")
	w.says(w.apply(), "replicas = 3 -> 1", "kubectl")
	w.says(w.destroy(), "Some objects stay in the cluster")
	w.lacks("deployment/web", theRecord)
	w.has("namespace/hello")
}

func TestEveryConfigurationInTheManualIsValid(t *testing.T) {
	t.Parallel()
	guides, err := fs.Glob(os.DirFS("../../.."), "templates/guides/*.md")
	if err != nil || len(guides) == 0 {
		t.Fatalf("found no guides: %v", err)
	}
	for _, page := range append(guides, "README.md") {
		blocks := codeBlocks(t, page, "(?:hcl|terraform)")
		if len(blocks) == 0 {
			continue
		}
		t.Run(page, func(t *testing.T) {
			w := parallel(t)
			for name, content := range moduleOf(blocks) {
				w.write(name, content)
			}
			w.terraform("validate")
			w.terraform("fmt", "-check", "-diff")
		})
	}
}

var (
	// fileComment opens a block that is not part of main.tf, such as a test.
	fileComment = regexp.MustCompile(`^# (\S+\.hcl)\n`)
	variableUse = regexp.MustCompile(`\bvar\.(\w+)`)
)

// moduleOf puts the blocks of one page together, and declares what a guide leaves to its reader.
func moduleOf(blocks []string) files {
	module := files{}
	for i, block := range blocks {
		name := fmt.Sprintf("block%d.tf", i)
		if found := fileComment.FindStringSubmatch(block); found != nil {
			name = found[1]
		}
		module[name] = block
	}
	all := strings.Join(blocks, "")
	if !strings.Contains(all, "required_providers") {
		module["providers.tf"] = requiredProviders
	}
	for _, use := range variableUse.FindAllStringSubmatch(all, -1) {
		if declaration := fmt.Sprintf("variable %q {", use[1]); !strings.Contains(all, declaration) {
			module["variable_"+use[1]+".tf"] = declaration + "}\n"
		}
	}
	return module
}

// codeBlocks returns the fenced blocks of one language in a page of the checkout.
func codeBlocks(t *testing.T, page, language string) (blocks []string) {
	for _, found := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(readFile(t, "../../../"+page), -1) {
		blocks = append(blocks, found[1])
	}
	return blocks
}
