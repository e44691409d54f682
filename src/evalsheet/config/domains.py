"""Domains: the built-in ones in configs/domains.yaml, and a user's own."""

from pydantic import ValidationError

from evalsheet.about import CONFIGS
from evalsheet.config.schema import Config, Domain
from evalsheet.config.yaml_text import YAML_SUFFIXES, read_yaml
from evalsheet.wording import quoted, suggestion


def built_in_domains() -> dict[str, Domain]:
    entries, _ = read_yaml(CONFIGS / "domains.yaml")
    return {name: Domain(name=name, **entry) for name, entry in entries.items()}


def look_up_domain(config: Config) -> Domain:
    domain = config.domain
    if isinstance(domain, Domain):
        return domain
    if domain.endswith(YAML_SUFFIXES):
        try:
            return Domain.model_validate(read_yaml(config.folder / domain)[0])
        except ValidationError:
            message = f"{domain} must hold a `name`, a `beta` above zero and a `why`."
            raise config.error(message, "domain") from None
    return named_domain(domain, config)


def named_domain(name: str, config: Config) -> Domain:
    domains = built_in_domains()
    if name not in domains:
        raise config.error(
            f"unknown domain {quoted(name)}. {suggestion(name, domains)} "
            "For one of your own, write `domain: {name: ..., beta: ..., why: ...}`.",
            "domain",
        )
    return domains[name]
