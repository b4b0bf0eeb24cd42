// Package docs runs the commands and checks the plans that the manual shows.
package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cuaplan/cuaplan/pkg/cli"
	"github.com/cuaplan/cuaplan/pkg/stages"
)

const repo = "../.."

// TestMain puts cuaplan on PATH.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cuaplan": func() { os.Exit(cli.Main(stages.Builtin())) }})
}

var (
	fence     = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	savedAs   = regexp.MustCompile(`\A(?:#!.*\n)?# ([\w./-]+\.\w+|[\w.-]+/[\w./-]+)\n`)
	wholePlan = regexp.MustCompile(`(?m)^stages:`)
	// A command for the checkout is not run here, but must be one that a script of CI runs.
	forCheckout = regexp.MustCompile(`(?m)^(go test \S+|go install \S+|scripts/\S+|test/\S+).*$`)
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(repo, path))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func pages(t *testing.T) []string {
	paths, _ := filepath.Glob(repo + "/docs/*.md")
	for i := range paths {
		paths[i] = strings.TrimPrefix(paths[i], repo+"/")
	}
	if len(paths) == 0 {
		t.Fatal("there are no pages")
	}
	return append(paths, "README.md")
}

// TestPages plays each page from top to bottom in a folder where `cuaplan init` has run.
func TestPages(t *testing.T) {
	ci := read(t, ".ci/run") + read(t, "test/install/run.sh")
	for _, page := range pages(t) {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			dir, script := t.TempDir(), "cuaplan init\n"
			for _, block := range fence.FindAllStringSubmatch(read(t, page), -1) {
				language, text := block[1], block[2]
				isPlan, name := language == "yaml" && wholePlan.MatchString(text), "plans/shown.yaml"
				if saved := savedAs.FindStringSubmatch(text); saved != nil {
					name = saved[1]
				} else if language == "sh" {
					script += forCheckout.ReplaceAllStringFunc(text, func(line string) string {
						if command := forCheckout.FindStringSubmatch(line)[1]; !strings.Contains(ci, command) {
							t.Errorf("CI does not run %s", command)
						}
						return ":"
					})
					continue
				} else if !isPlan {
					continue
				}
				script += "mkdir -p " + filepath.Dir(name) + "\ncat >" + name + " <<'END_OF_BLOCK'\n" + text + "END_OF_BLOCK\n"
				if strings.HasPrefix(text, "#!") {
					script += "chmod +x " + name + "\n"
				} else if isPlan {
					script += "cuaplan check " + name + "\n"
				}
			}
			if strings.Contains(script, "ssh-keygen") {
				needSSH(t)
			}
			shell := exec.Command("bash", "-euxo", "pipefail", "-c", strings.ReplaceAll(script, "go run ./cmd/cuaplan", "cuaplan"))
			shell.Dir, shell.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "AWS_EC2_METADATA_DISABLED=true", "GORACE=atexit_sleep_ms=0"}
			if output, err := shell.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output[max(len(output)-4000, 0):])
			}
		})
	}
}

var (
	link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notSlug = regexp.MustCompile(`[^\w -]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(fence.ReplaceAllString(read(t, page), ""), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(filepath.Join(repo, target)); err != nil {
				t.Errorf("%s links to %s, which is not there", page, match[1])
			} else if match[2] != "" && !anchors(read(t, target))[match[2]] {
				t.Errorf("%s links to #%s, which %s does not have", page, match[2], target)
			}
		}
	}
}

func anchors(text string) map[string]bool {
	found := map[string]bool{}
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		found[strings.ReplaceAll(notSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")] = true
	}
	return found
}
