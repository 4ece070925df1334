package symbols

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// getSamples returns source files by name. Each declaration's line ends with the annotation "«kind
// name", which parseSample removes.
func getSamples() map[string]string {
	return map[string]string{
		"a.rs": `pub(crate) const unsafe extern "C" fn run<'a>(x: &'a str) {«function run
    let (quote, raw) = ('"', r#"a " \
fn no() {}"#);
    let text = "
struct No;";
/* fn no() {}
fn no() {} */
const MAX: u8 = 1;«constant MAX
static mut COUNT: u8 = 0;«variable COUNT
impl<T: Fn() -> u8> fmt::Display for &'a mut a::Point<T> {«impl Point
pub trait Shape {«trait Shape
macro_rules! square {«macro square`,
		"a.go": "func (s *Set[T]) Add(v T) {«method Add\n\tvar local = `\nfunc no() {}`\n}\n" + `const (
	A = iota«constant A
	_
)
type Set[T any] struct {«struct Set
	field int
}
var quote = '"'«variable quote
func main() {«function main`,
		"a.py": `class A(B):«class A
    '''It's
    def no(): "
    '''
    # def no():
    async def run(self):«function run
        define = 1`,
		"a.rb": `module A::B«module B
  class << self
  def self.ok?(x)«method ok?
  private def []=(k, v)«method []=`,
		"a.ts": "const pattern = /[`/*]/;«constant pattern\nlet text = `«variable text\nfunction no() {}`;\n" + `const fs = require('fs');
export default async function* walk() {«function walk
  const add = async (a: number): number => a;«function add
  const local = (1 + 2);
  if (x) {
  describe('x', function () {
export abstract class A<T> extends B {«class A
  private async get(key: string): Promise<T> {«method get
export type Id = string;«type Id
export const enum Colour {«enum Colour`,
		"a.java": `@Deprecated public final class A<T> {«class A
    public static <K> Map<K, int[]> index(List<K> keys) {«method index
        Foo local = make(1);
        return make(2);
        list.add(3);
        } else if (x) {
    int[] sizes();«method sizes
public @interface Marker {«interface Marker`,
		"a.cs": `namespace A.B;«namespace B
    [Test] public async Task<int?> Run() {«method Run
        var path = @"c:\"" 
class No {\";
    public record struct Point(int X);«record Point`,
		"a.kt": `data class User(val id: Int)«class User
suspend fun <T> List<T>?.second(): T {«function second
enum class Colour {«enum Colour`,
		"a.cpp": `#define MAX 1«macro MAX
struct forward;
struct point {«struct point
typedef int (*callback)(void);«type callback
typedef unsigned long size;«type size
static struct point *
make(void)«function make
    std::string local(3, 'x');
    return make();
EXPORT(make)
template <class T> std::vector<T> &Box<T>::items() const {«function items
Box::~Box() {«function ~Box`,
		"a.php": `final class A {«class A
    # function no() {
    public static function &make() {«function make`,
	}
}

func parseSample(sample string) (source string, symbols []string) {
	for i, line := range strings.Split(sample, "\n") {
		code, symbol, marked := strings.Cut(line, "«")
		if source += code + "\n"; marked {
			symbols = append(symbols, fmt.Sprint(i+1, " ", symbol))
		}
	}
	return source, symbols
}

func TestScanFindsOnlyDeclarations(t *testing.T) {
	for file, sample := range getSamples() {
		source, expected := parseSample(sample)
		for _, ending := range []string{"\n", "\r\n"} {
			var got []string
			err := DetectLanguage(file).Scan([]byte(strings.ReplaceAll(source, "\n", ending)), func(symbol Symbol) bool {
				got = append(got, fmt.Sprintf("%d %s %s", symbol.Line, symbol.Kind, symbol.Name))
				return true
			})
			if err != nil || !slices.Equal(got, expected) {
				t.Errorf("%s with %q: error %v\n got %q\nexpected %q", file, ending, err, got, expected)
			}
		}
	}
}

func TestScanReportsUnterminatedStringsAndComments(t *testing.T) {
	for _, test := range []struct{ file, opener, closer string }{
		{"a.go", "/*", "*/"}, {"a.go", "`", "`"}, {"a.js", "`", "`"}, {"a.py", `"""`, `"""`},
		{"a.rs", `"`, `"`}, {"a.rs", `r#"`, `"#`}, {"a.cs", `@"`, `"`},
	} {
		source, ignore := "\nx = "+test.opener+"text\nmore text", func(Symbol) bool { return true }
		if err := DetectLanguage(test.file).Scan([]byte(source), ignore); err == nil || !strings.HasPrefix(err.Error(), "line 2: ") {
			t.Errorf("%s: %q: got %v, expected an error on line 2", test.file, source, err)
		}
		// The closer is the last byte of the file.
		if err := DetectLanguage(test.file).Scan([]byte(source+test.closer), ignore); err != nil {
			t.Errorf("%s: %q: %v", test.file, source+test.closer, err)
		}
	}
}

func FuzzScanReportsCorrectLineNumbers(f *testing.F) {
	var languages []*Language
	for file, sample := range getSamples() {
		source, _ := parseSample(sample)
		f.Add([]byte(source))
		languages = append(languages, DetectLanguage(file))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		lines := bytes.Split(source, []byte("\n"))
		for _, language := range languages {
			_ = language.Scan(source, func(symbol Symbol) bool { // arbitrary input may be unterminated
				if line := lines[symbol.Line-1]; !bytes.Contains(line, symbol.Name) || !bytes.Contains(line, symbol.Signature) {
					t.Fatalf("%s: %q in %q is not on line %d, %q", language.Name, symbol.Name, symbol.Signature, symbol.Line, line)
				}
				return true
			})
		}
	})
}
