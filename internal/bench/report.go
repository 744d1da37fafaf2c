package main

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"time"
)

func (r *result) speedup() float64 { return float64(r.theirs.time) / float64(r.ours.time) }

func milliseconds(d time.Duration) string {
	if d >= 100*time.Millisecond {
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}

func times(ratio float64) string {
	if ratio >= 20 {
		return fmt.Sprintf("%.0f×", ratio)
	}
	return fmt.Sprintf("%.2f×", ratio)
}

func printResults(results []result) {
	fmt.Print("| Job | Beside | As fast | Its memory | Target | exelink: time, peak, heap | Peer: time, peak | `cat` |\n|---|---|---|---|---|---|---|---|\n")
	for _, r := range results {
		fmt.Printf("| %s | `%s` | **%s** | %s | %s | %s, %.0f MB, %.0f MB | %s, %.0f MB | %s |\n", r.name, r.peer, times(r.speedup()), times(r.ours.peak/r.theirs.peak),
			cmp.Or(r.target, "none"), milliseconds(r.ours.time), r.ours.peak, r.ours.heap, milliseconds(r.theirs.time), r.theirs.peak, milliseconds(r.copy.time))
	}
}

// drawChart draws each ratio as a bar from 1, on a logarithmic scale.
func drawChart(results []result) []byte {
	const width, row, top, one, perDecade = 860, 26, 52, 500.0, 100.0
	var svg bytes.Buffer
	bottom := top + row*len(results)
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" fill="#222">`+"\n", width, bottom+8)
	svg.WriteString(`<rect width="100%" height="100%" fill="#fff"/><text x="12" y="22" font-size="15" font-weight="bold">How many times as fast as the peer</text>` + "\n")
	for _, ratio := range []float64{0.1, 1, 10, 100, 1000} {
		x := one + perDecade*math.Log10(ratio)
		fmt.Fprintf(&svg, `<path d="M%.0f %dV%d" stroke="#ddd"/><text x="%.0f" y="%d" text-anchor="middle" fill="#666">%g×</text>`+"\n", x, top-4, bottom, x, top-10, ratio)
	}
	for i, r := range results {
		y, length, colour := top+i*row, perDecade*math.Log10(r.speedup()), "#3b7dd8"
		if length < 0 {
			colour = "#d9803b"
		}
		fmt.Fprintf(&svg, `<text x="12" y="%d">%s <tspan fill="#666">(%s)</tspan></text>`, y+16, r.name, r.peer)
		fmt.Fprintf(&svg, `<rect x="%.1f" y="%d" width="%.1f" height="16" fill="%s"/><text x="%.1f" y="%d">%s</text>`+"\n", one+min(length, 0), y+4, math.Abs(length), colour, one+max(length, 0)+6, y+16, times(r.speedup()))
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}
