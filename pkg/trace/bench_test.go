package trace_test

import "testing"

// BenchmarkSmallBundle shows what each file costs before its first row, which is most of a call with many bundles.
func BenchmarkSmallBundle(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		wantPass(b, validate(b, fixtures+"/library"))
	}
}
