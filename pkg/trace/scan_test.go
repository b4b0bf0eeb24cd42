package trace_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/cuaplan/cuaplan/pkg/trace"
)

// These are put together so that no secret scanner takes this file for a leak.
var (
	accessKey = "AK" + "IA" + strings.Repeat("Q7", 8)
	secrets   = []string{
		accessKey, "key=AS" + "IA" + strings.Repeat("Z2", 8), "sk-" + "ant-" + strings.Repeat("a1", 20),
		"gh" + "p_" + strings.Repeat("b", 36),
		"-----BEGIN " + "OPENSSH PRIVATE KEY-----", "-----BEGIN " + "PRIVATE KEY-----", "SYNTHETIC_RAW_SCREEN_SENTINEL",
		"SYNTHETIC_x then SYNTHETIC_A_SENTINEL",
		"/home/ann/notes", "/Users/ann", "/tmp", "/var/lib/x", "/results/run4/shot.png", "//home/ann", "~/notes",
		"saved to /etc/passwd.", "path:/opt/x", "id_/root/x",
		"~ann/notes", "/./home/ann", "/storage/emulated/0", "/project/.ssh/id", "url:file:///srv/x", `route:C:\x`,
		"sk-" + strings.Repeat("c3", 24), `key\nsk-` + "proj-" + strings.Repeat("d", 30),
		"gh" + "s_" + strings.Repeat("e", 36),
		`C:\Users\ann`, "d:/work", `open "E:\x"`, `\\server\share`, `\\?\C:\x`, "file:///srv/x", "FILE://host/share",
		"data:image/png;base64,AAAA", "<svg xmlns=x>",
	}
)

func TestNonPublicValues(t *testing.T) {
	picture := image.NewGray(image.Rect(0, 0, 8, 8))
	var asPNG, asJPEG, asGIF, asBMP, asTIFF bytes.Buffer
	d := fixture(t, "holds")
	d.must(png.Encode(&asPNG, picture))
	d.must(jpeg.Encode(&asJPEG, picture, nil))
	d.must(gif.Encode(&asGIF, picture, nil))
	d.must(bmp.Encode(&asBMP, image.NewRGBA(picture.Rect)))
	d.must(tiff.Encode(&asTIFF, picture, nil))
	values := append([]string{hex.EncodeToString(asPNG.Bytes()), hex.EncodeToString(asJPEG.Bytes()),
		base64.URLEncoding.EncodeToString(asJPEG.Bytes())}, secrets...)
	for _, data := range []string{asPNG.String(), asJPEG.String(), asGIF.String(), asBMP.String(), asTIFF.String(),
		"RIFF\x24\x01\x00\x00WEBPVP8 "} {
		values = append(values, "thumb:"+base64.StdEncoding.EncodeToString([]byte(data)))
	}
	for _, value := range values {
		catches(t, "holds", map[string]lie{
			"known field " + value[:4]: {set("hold.1", "target_ref", value), "NON_PUBLIC", `"target_ref" holds`},
			"deep " + value[:4]: {top(trace.ManifestFile, "a", object{"b": []any{1, value}}), "NON_PUBLIC",
				`"b" holds`},
			"name " + value[:4]: {set("hold", value, 1), "NON_PUBLIC", "[withheld]"},
		})
	}
}

func TestNonPublicKeysAndFiles(t *testing.T) {
	catches(t, "library", map[string]lie{
		"null under a key": {set("renew.1", "payment_token", nil), "NON_PUBLIC", "payment_token"},
		"key in capitals":  {set("renew.1", "form", object{"Password": "x"}), "NON_PUBLIC", "Password"},
		"escaped key": {
			replace(trace.PolicyFile, "{", `{"\u0070assword": "x",`), "NON_PUBLIC", `"password"`,
		},
		"escaped value": {
			replace(trace.PolicyFile, "{", `{"a": "\/home\u002fann",`), "NON_PUBLIC", "local path",
		},
		"in a known list":   {set("renew.1.verdict", "rule_refs", []any{accessKey}), "NON_PUBLIC", "access key"},
		"key in the README": {put("README.md", accessKey), "NON_PUBLIC", "README.md"},
		"key as a file name": {
			put("._"+accessKey, "x"), "NON_PUBLIC", "[withheld]: the file or its name holds an access key",
		},
		"screenshot as a sidecar": {put("._1.png", "\x89PNG\r\n\x1a\n"), "NON_PUBLIC", "image data"},
		"screenshot as a README":  {put("README", "\xff\xd8\xff\xe0"), "NON_PUBLIC", "image data"},
		"a screenshot":            {put("shots/1.png", "x"), "STRAY_FILE", "shots/1.png"},
		"another table":           {put("action_trace.old.json", "{}"), "STRAY_FILE", "action_trace.old.json"},
		"README by name":          {put("README.png", "x"), "STRAY_FILE", "README.png"},
	})
}

func TestOrdinaryTextIsPublic(t *testing.T) {
	d := fixture(t, "holds").set("hold", "task_label", "reset the password", "more", []any{
		"password", "route:/settings", "route:/home/feed", "/settings/profile", "/home", "/users/42",
		"/docs/index.html", "/api/v1/items.json", "/v1.2/notes",
		"https://example.test/home/ann/a.png", "#/home/feed", "and/or", "1/2", "src/lib/x.go", "../tmp/x", "n/a",
		"ratio:/", "a / b", "profile:/name", "s3://bucket/data/x",
		`line\nbreak`, "ASIA PACIFIC", "synthetic sentinel", "SYNTHETIC_ONLY", "data:none", "BEGIN PUBLIC KEY",
		"task-ant-colony-simulation-of-a-garden", "~5/s", "/users/ann@example.test", "https://example.test/~ann/x",
		"sha256:ffd8ff" + strings.Repeat("0", 58), "日本語/設定",
	})
	wantPass(t, d.put("README", "BM stands for bookmark").validate())
}

func TestDoubtfulPathsPassButAreNotRepeated(t *testing.T) {
	for _, doubtful := range []string{"/ann/thesis", "in /ann/thesis", "dir=/ann/thesis"} {
		r := fixture(t, "holds").top(trace.ManifestFile, "bundle_id", doubtful).validate()
		if wantPass(t, r); strings.Contains(encoded(t, r), "thesis") {
			t.Errorf("the record repeats %s", doubtful)
		}
	}
	r := fixture(t, "holds").top(trace.ManifestFile, "bundle_id", "route:/admin/users").validate()
	if r.BundleID != "route:/admin/users" {
		t.Errorf("the route became %s", r.BundleID)
	}
}
