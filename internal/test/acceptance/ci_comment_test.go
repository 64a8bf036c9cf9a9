package acceptance

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/forgeserver"
)

func TestCIKeepsOneComment(t *testing.T) {
	t.Parallel()
	var gitLab struct {
		Plan struct {
			AfterScript []string `json:"after_script"`
		}
	}
	example, readErr := os.ReadFile(ciExamples + "gitlab/gitlab-ci.yml")
	gitHub, scriptErr := os.ReadFile(actionDir + "comment.sh")
	if err := errors.Join(readErr, scriptErr, yaml.Unmarshal(example, &gitLab)); err != nil {
		t.Fatal(err)
	}
	for kind, script := range map[forgeserver.Kind]string{
		forgeserver.GitHub: string(gitHub), forgeserver.GitLab: strings.Join(gitLab.Plan.AfterScript, "\n"),
	} {
		t.Run(string(kind), func(t *testing.T) {
			forge, dir := forgeserver.Start(kind), t.TempDir()
			defer forge.Stop()
			forge.RequireToken("secret")
			forge.SetPageSize(2)
			others := []forgeserver.Comment{
				{Number: 7, Author: "ann", Body: "<!-- gitops plan -->\nA quote"},
				{Number: 7, Author: forgeserver.Bot, Body: "Another check"},
				{Number: 8, Author: forgeserver.Bot, Body: "<!-- gitops plan -->\nAnother pull request"},
			}
			for _, comment := range others {
				forge.AddComment(comment)
			}
			post := func(report, token string) (string, error) {
				err := errors.Join(os.WriteFile(filepath.Join(dir, "report.md"), []byte(report), 0o600),
					os.WriteFile(filepath.Join(dir, "ca.pem"), []byte(forge.CACertificate), 0o600))
				if err != nil {
					t.Fatal(err)
				}
				command := exec.Command("bash", "-e", "-c", script)
				command.Dir = dir
				command.Env = []string{
					"PATH=" + os.Getenv("PATH"), "CURL_CA_BUNDLE=ca.pem",
					"GITHUB_API_URL=" + forge.URL + "/api/v3", "GITHUB_SERVER_URL=" + forge.URL, "GITHUB_REPOSITORY=acme/deploy",
					"GITHUB_RUN_ID=1", "TOKEN=" + token, "NUMBER=7", "NAME=plan", "OUT=.",
					"CI_API_V4_URL=" + forge.URL + "/api/v4", "PROJECT_API=" + forge.URL + "/api/v4/projects/1",
					"CI_JOB_URL=" + forge.URL, "API_TOKEN=" + token, "CI_MERGE_REQUEST_IID=7",
				}
				output, err := command.CombinedOutput()
				return string(output), err
			}
			for _, report := range []string{"first", "\"é\" & $(id) %20 \\n\n" + strings.Repeat("x", 64_900)} {
				if output, err := post(report, "secret"); err != nil {
					t.Fatalf("%v:\n%s", err, output)
				}
				got := forge.Comments()
				if len(got) != len(others)+1 || !slices.Equal(got[:len(others)], others) {
					t.Fatalf("the comments are %.60v", got)
				}
				if last := got[len(others)]; last.Number != 7 || !strings.Contains(last.Body, report) {
					t.Errorf("the comment is %.100v", last)
				}
			}
			if output, err := post("third", "expired"); err == nil || !strings.Contains(output, "401") {
				t.Errorf("a bad token gave %v:\n%s", err, output)
			}
		})
	}
}

func TestCIExamplesPinTerraform(t *testing.T) {
	t.Parallel()
	for file, pin := range map[string]string{
		"github/gitops.yml":      `TERRAFORM_VERSION: `,
		"gitlab/gitlab-ci.yml":   `name: hashicorp/terraform:`,
		"atlantis/atlantis.yaml": `terraform_version: v`,
	} {
		text, err := os.ReadFile(ciExamples + file)
		if err != nil || !regexp.MustCompile(pin+`\d+\.\d+\.\d+\n`).Match(text) {
			t.Errorf("%s has no exact version: %v", file, err)
		}
	}
}
