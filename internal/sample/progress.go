package sample

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"hive-advise/internal/human"
)

// Progress writes a line for each finished run. On a terminal it also shows the one under way.
type Progress struct {
	out   io.Writer
	width int // 0 if out is no terminal
	lock  sync.Mutex
}

// NewProgress returns a Progress that writes to out.
func NewProgress(out io.Writer) *Progress {
	p := &Progress{out: out}
	if file, ok := out.(*os.File); ok {
		p.width, _, _ = term.GetSize(int(file.Fd()))
	}
	return p
}

func bar(done, total int) string {
	const width = 10
	filled := min(width, width*done/total)
	return fmt.Sprintf("[%s%s] %d/%d", strings.Repeat("#", filled), strings.Repeat("-", width-filled), done, total)
}

func (p *Progress) write(text string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.width > 0 {
		text = "\r\x1b[K" + text
	}
	fmt.Fprint(p.out, text)
}

func (p *Progress) begin(what string) {
	if p.width > 0 {
		p.write(human.Fit(what+" …", p.width-1))
	}
}

func (p *Progress) done(line string) { p.write(human.Line(line) + "\n") }

func (p *Progress) clear() { p.write("") }
