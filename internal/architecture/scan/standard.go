package scan

import (
	"strings"
	"sync"
)

// The names of each language's own libraries, which are neither in the project nor dependencies of it.

func hasWord(words, word string) bool {
	for other := range strings.FieldsSeq(words) {
		if other == word {
			return true
		}
	}
	return false
}

// wordSet builds its set on first use, so that no command pays for it at the start.
type wordSet struct {
	words string
	once  sync.Once
	set   map[string]bool
}

func (s *wordSet) has(word string) bool {
	s.once.Do(func() {
		s.set = map[string]bool{}
		for word := range strings.FieldsSeq(s.words) {
			s.set[word] = true
		}
	})
	return s.set[word]
}

var nodeModules = wordSet{words: `assert async_hooks buffer bun child_process cluster console constants crypto dgram diagnostics_channel dns
domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream
string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib`}

// pythonModules covers Python 3.10 to 3.14, less the private ones.
var pythonModules = wordSet{words: `__future__ __main__ abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb
binascii binhex bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys
compileall compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime
dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch
fractions ftplib functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib
imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap
marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode
operator optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint
profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter
runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3
sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog
tabnanny tarfile telnetlib tempfile termios textwrap this threading time timeit tkinter token tokenize tomllib trace traceback
tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser winreg
winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo
_thread _typeshed _collections_abc _weakref _ast _io _socket _ssl _winapi`}

// The systems and processors that can end a Go file's name.
var (
	goSystems = wordSet{words: "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd " +
		"openbsd plan9 solaris wasip1 windows zos"}
	goProcessors = wordSet{words: "386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc ppc64 ppc64le " +
		"riscv64 s390x sparc64 wasm"}
)

var rustCrates = wordSet{words: "std core alloc proc_macro test"}

// platformPackages are those of the JVM and of .NET, with all the packages below them.
var platformPackages = wordSet{words: `java jdk sun kotlin com.sun.management com.sun.net com.sun.nio com.sun.source com.sun.tools
org.ietf.jgss org.w3c.dom org.xml.sax javax.accessibility javax.annotation.processing javax.crypto javax.imageio javax.lang
javax.management javax.naming javax.net javax.print javax.rmi javax.script javax.security javax.smartcardio javax.sound javax.sql
javax.swing javax.tools javax.transaction.xa javax.xml System`}

var rubyLibraries = wordSet{words: `English base64 benchmark bigdecimal cgi coverage csv date delegate digest erb etc fcntl fiber fileutils find
forwardable io ipaddr json logger monitor net objspace observer open-uri open3 openssl optparse ostruct pathname pp prettyprint
pstore psych pty rbconfig readline resolv ripper rubygems securerandom set shellwords singleton socket stringio strscan tempfile thread
time timeout tmpdir tsort uri weakref yaml zlib`}

var appleModules = wordSet{words: `AVFoundation AppKit Combine CoreData CoreFoundation CoreGraphics CoreImage CoreLocation CoreServices
CryptoKit Darwin Dispatch Foundation FoundationEssentials FoundationNetworking Glibc MapKit Musl Network OSLog ObjectiveC Observation
PackageDescription PackagePlugin Photos QuartzCore Security StoreKit Swift SwiftData SwiftUI Synchronization SystemConfiguration
Testing UIKit UserNotifications WatchKit WebKit WidgetKit WinSDK XCTest os`}
