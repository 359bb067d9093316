package checks

import "testing"

func TestDetectedTestsCanRunAndEnd(t *testing.T) {
	type files = map[string]string

	scripts := func(body string) files { return files{"package.json": `{"scripts": {` + body + `}}`} }
	for _, c := range []struct {
		files files
		want  string
	}{
		{scripts(`"//": ["a comment"], "test": "jest"`), "npm run test"},
		{scripts(`"test": "jest --watchAll", "test:ci": "jest"`), "npm run test:ci"},
		{scripts(`"test": "react-scripts test"`), "CI=true npm run test"},
		{scripts(`"test": "ng test"`), "npm run test -- --watch=false"},
		{scripts(`"test": "ng test --watch=false"`), "npm run test"},
		{files{"tests/test_a.py": "class A(unittest.TestCase): pass"}, "python3 -m unittest discover -s tests"},
		{files{"test_a.py": "def test_a(): pass"}, "python3 -m pytest"},
		{files{"requirements.txt": "pytest-cov\ntrufflehog\nmypy_extensions"}, "pytest"},
		{files{"manage.py": "", "tests/test_a.py": "class A(TestCase): pass"}, "python3 manage.py test"},
	} {
		s := project(t, "")
		for name, text := range c.files {
			write(t, s, name, text, 0)
		}
		s.detect()
		if len(s.Checks()) != 1 || s.Test != c.want {
			t.Errorf("%v: %v", c.files, s.Checks())
		}
	}
}
