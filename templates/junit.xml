<?xml version="1.0" encoding="UTF-8"?>
{% set own = results.findings | selectattr("model", "eq", subject.name) | list %}
{% set skipped = own | selectattr("status", "in", ["not_checked", "waived"]) | list %}
{% set failed_gates = results.gates | rejectattr("passed") | list | length %}
<testsuites name="{{ results.title }}" tests="{{ results.gates | length + own | length }}" failures="{{ failed_gates + summary.failing | length }}" errors="0">
  <testsuite name="gates" tests="{{ results.gates | length }}" failures="{{ failed_gates }}" errors="0" skipped="0">
{% set names = results.gates | map("gate_name") | list %}
{% for gate in results.gates %}
    <testcase classname="evalsheet.gates" name="{{ names[loop.index0] }}{{ ' (again)' * names[:loop.index0].count(names[loop.index0]) }}">
{% if not gate.passed %}
      <failure message="{{ gate.message }}">{{ gate.criterion }}. {{ gate | gate_sentence }}</failure>
{% endif %}
      <system-out>{{ gate.criterion }}. {{ gate | gate_sentence }}</system-out>
    </testcase>
{% endfor %}
  </testsuite>
  <testsuite name="checks" tests="{{ own | length }}" failures="{{ summary.failing | length }}" errors="0" skipped="{{ skipped | length }}">
{% for finding in own %}
    <testcase classname="evalsheet.checks" name="{{ finding.check }}">
{% if finding in summary.failing %}
      <failure type="{{ finding.severity }}" message="{{ finding.message }}">{{ finding.message }}</failure>
{% elif finding in skipped %}
{% set reason = "Waived because: " ~ finding.waiver if finding.waiver else finding.message %}
      <skipped message="{{ reason }}">{{ reason }}</skipped>
{% endif %}
      <system-out>{{ finding.severity ~ ": " if finding.status == "flagged" }}{{ finding.message }}</system-out>
    </testcase>
{% endfor %}
  </testsuite>
</testsuites>
