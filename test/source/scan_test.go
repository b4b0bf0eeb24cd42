// Package source tests that the product's own code never touches a key, a token or the environment.
// Credentials are the AWS SDK's business alone.
package source

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	environment = "the environment"
	secret      = "a key or token"
)

// Names are matched without their package, so that importing one under another name hides nothing.
var (
	forbiddenNames = map[string]*regexp.Regexp{
		environment: regexp.MustCompile(`^(Getenv|LookupEnv|Environ|Setenv|Unsetenv|Clearenv|ExpandEnv|Env|NewEnvConfig|EnvConfig)$`),
		secret: regexp.MustCompile(`(?i)^(Retrieve|NewStaticCredentialsProvider|SetBasicAuth|LoadSharedConfigProfile)$` +
			`|AccessKeyID|SecretAccessKey|SessionToken|SecretKey|Bearer|APIKey|AuthToken|^Password$`),
	}
	forbiddenText = map[string]*regexp.Regexp{
		environment: regexp.MustCompile(`/proc/.*/environ|^(printenv|/usr/bin/env)$`),
		secret: regexp.MustCompile(`AWS_(ACCESS_KEY|SECRET|SESSION_TOKEN|BEARER)|\b(AKIA|ASIA)[A-Z0-9]{16}|sk-ant-\w{8}|\.aws/credentials` +
			`|aws-sdk-go-v2/credentials|smithy-go/auth/bearer|^(?i:Authorization|x-api-key|Bearer .*)$`),
	}
)

type finding struct {
	file, uses, source string
	line               int
}

// exceptions are the only two, and neither covers the environment.
var exceptions = map[string]func(finding) bool{
	"the mock's made-up credentials": func(f finding) bool {
		return f.uses == secret && f.file == "internal/mock/credentials.go"
	},
	"the line that clears the SDK's bearer token": func(f finding) bool {
		return f.uses == secret && f.file == "internal/bedrock/client.go" && f.source == "o.BearerAuthTokenProvider = nil"
	},
}

// notProduct are the folders of test support and of programs that users would write.
var notProduct = []string{"test", "bench", "examples"}

// scan reads every Go file of the product, whatever its build tags.
func scan(t *testing.T, tree fs.FS) (findings []finding, files int) {
	t.Helper()
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || slices.Contains(notProduct, name) || name != "." && name[0] == '.'):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(tree, name)
		findings, files = append(findings, scanFile(t, name, string(source))...), files+1
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return findings, files
}

func scanFile(t *testing.T, name, source string) (findings []finding) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	match := func(node ast.Node, text string, rules map[string]*regexp.Regexp) {
		for uses, rule := range rules {
			if line := positions.Position(node.Pos()).Line; rule.MatchString(text) {
				findings = append(findings, finding{name, uses, strings.TrimSpace(strings.Split(source, "\n")[line-1]), line})
			}
		}
	}
	harmless := map[*ast.Ident]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.AssignStmt:
			harmless[discardedRetrieve(node)] = true
		case *ast.Ident:
			if !harmless[node] {
				match(node, node.Name, forbiddenNames)
			}
		case *ast.BasicLit:
			text, _ := strconv.Unquote(node.Value)
			match(node, text, forbiddenText)
		}
		return true
	})
	return findings
}

// discardedRetrieve finds `_, err = x.Retrieve(ctx)`, which learns whether the SDK has credentials but never holds them.
func discardedRetrieve(assignment *ast.AssignStmt) *ast.Ident {
	target, isName := assignment.Lhs[0].(*ast.Ident)
	call, isCall := assignment.Rhs[0].(*ast.CallExpr)
	if isName && isCall && target.Name == "_" {
		if method, ok := call.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Retrieve" {
			return method.Sel
		}
	}
	return nil
}

func unexcused(findings []finding) []finding {
	for _, covers := range exceptions {
		findings = slices.DeleteFunc(slices.Clone(findings), covers)
	}
	return findings
}

func TestTheProductUsesNoKeyTokenOrEnvironmentVariable(t *testing.T) {
	findings, files := scan(t, os.DirFS("../.."))
	if files < 50 {
		t.Fatalf("only %d files were read", files)
	}
	for _, f := range unexcused(findings) {
		t.Errorf("%s:%d uses %s: %s", f.file, f.line, f.uses, f.source)
	}
	for name, covers := range exceptions {
		if !slices.ContainsFunc(findings, covers) {
			t.Errorf("found no trace of %s; the exception is stale", name)
		}
	}
}

func TestTheScanCanFail(t *testing.T) {
	for _, c := range [][2]string{
		{"cmd/cuaplan/main.go", `_ = os.Getenv("HOME")`},
		{"pkg/cli/run.go", `read := renamed.LookupEnv`},
		{"pkg/plan/run.go", `Setenv("A", "b")`},
		{"internal/host/host.go", `cmd.Env = nil`},
		{"internal/host/host.go", `os.ReadFile("/proc/self/environ")`},
		{"embed.go", `_ = syscall.Environ()`},
		{"internal/bedrock/identity.go", `keys, _ := config.Credentials.Retrieve(ctx)`},
		{"internal/bedrock/identity.go", `print(keys.SecretAccessKey)`},
		{"internal/guest/guest.go", `header.Set("Authorization", token)`},
		{"pkg/stages/world.go", `_ = "AKIA` + strings.Repeat("X", 16) + `"`},
		// The exceptions reach no further than their names say.
		{"internal/mock/credentials.go", `_ = os.Getenv("A")`},
		{"internal/mock/server.go", `_ = aws.Credentials{AccessKeyID: "a"}`},
		{"internal/bedrock/client.go", `o.BearerAuthTokenProvider = provider`},
		{"internal/bedrock/identity.go", `o.BearerAuthTokenProvider = nil`},
	} {
		source := fmt.Sprintf("package p\n\nfunc f() {\n\t%s\n}\n", c[1])
		findings, _ := scan(t, fstest.MapFS{c[0]: {Data: []byte(source)}})
		if found := unexcused(findings); len(found) != 1 || found[0].line != 4 {
			t.Errorf("%s in %s gives %v", c[1], c[0], found)
		}
	}
}
